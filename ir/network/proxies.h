// A network's objects, live or from source and as edited, as the interpreter sees them while it
// evaluates one expression. None of the user's code runs. A layer is an instance of a class in
// `_proxies.py`, and any other object is an unknown.
#pragma once

#include <functional>
#include <map>

#include "ir/interpreter/machine.h"
#include "ir/network/lookup.h"

namespace irtool::network {

class Proxies : public interpreter::Observer {
 public:
  using Datum = interpreter::Datum;
  using Data = interpreter::Data;

  // The free names are looked for in `expression`.
  Proxies(ObjectLookup& lookup, NodeId expression)
      : lookup_(lookup),
        layers_(lookup.layers()),
        m_(layers_.objects().machine()),
        expression_(expression) {}

  // What `run` changes on the heap is undone. Gives nothing if it raises.
  Referents Run(const std::function<Referents(interpreter::Frame&)>& run);
  Datum Import(const Referents& value);
  Referents Export(Datum datum, int depth = 0);
  Referents ExportAny(const Data& values, int depth = 0);
  // Whether what a call gives may depend on its arguments.
  bool LooksAtArguments(Datum callee);

 private:
  using Object = interpreter::Object;
  using Name = interpreter::Name;

  std::optional<Datum> Call(Datum callee, const interpreter::Arguments& arguments) override;
  Datum Operate(const interpreter::Operation& operation, Datum result) override;
  bool LeavesOpen(interpreter::Frame& frame, NodeId /*test*/) override {
    return !frame.unit->is_stand_in;
  }
  Datum Attribute(Object* owner, Name name) override;
  Datum Global(Object* function, Name name) override;
  void Enumerate(Object* layer) override;

  Datum ProxyFor(Referent referent);
  // Nothing unless it is a proxy.
  std::optional<Referent> Behind(Datum datum) const;
  Referents Member(ObjectId owner, const std::string& name);
  Referents NamedByText(Datum owner);
  Referents HeldIn(Datum holder);
  void Note(ObjectId layer, bool Instance::* note);

  ObjectLookup& lookup_;
  Layers& layers_;
  interpreter::Machine& m_;
  NodeId expression_;
  std::vector<Referent> referents_;  // By `outside`, from 1.
  std::map<Referent, Datum> proxies_;
  Datum super_;
};

}  // namespace irtool::network
