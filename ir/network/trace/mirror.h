// A network's objects, as edited, on the interpreter's heap. Those from source are there already.
// Live ones are an outside heap, of which it brings in what the code reads.
#pragma once

#include "ir/interpreter/paths.h"
#include "ir/network/graph/graph.h"
#include "ir/network/network.h"
#include "ir/network/source/source_objects.h"

namespace irtool::network {

class Mirror {
 public:
  using Datum = interpreter::Datum;
  using Name = interpreter::Name;

  // What it changes on the heap is undone when it ends.
  Mirror(Network& network, Instance& root);

  interpreter::Machine& machine() { return m_; }
  // Null for a live network.
  SourceObjects* source() { return source_; }

  Datum Import(ObjectId object);
  // kNoObject for what was made while tracing a live network.
  ObjectId Export(Datum datum);
  // Where a layer was found; null if the network does not hold it.
  Slot* SlotOf(Datum layer) const;
  // The first path from the root to a layer or operator, as the framework would name it.
  const std::string* PathOf(Datum datum) const;
  const std::vector<Layer>& layers() const { return listed_; }

  // The attributes of the layers, and the other objects that were brought in.
  interpreter::Data State() const;

  // The function that runs a body in the place of `original`, which may be absent.
  Datum FunctionFor(Body& body, Datum original);
  // Null unless it is the tree of a body.
  Body* BodyOf(const Module* code) const;
  bool IsMethod(Datum function) const;

  // As for interpreter::Observer.
  Datum Attribute(interpreter::Object* owner, Name name);
  Datum Global(interpreter::Object* function, Name name);
  Datum Inherited(interpreter::Object* function, interpreter::Object* self, Name name);

 private:
  Datum ImportAny(const ObjectIds& objects);
  Datum ImportLive(ObjectId object, const Description& description);
  Datum ImportFunction(ObjectId object, const Description& description);
  interpreter::Object* ClassFor(ObjectId object);
  Datum Occupant(Slot& slot);
  void Fill(Datum holder, Instance& instance);
  void NamePaths(Datum root);

  Network& network_;
  Layers& layers_;
  SourceObjects* source_;
  interpreter::Machine& m_;
  interpreter::Trial trial_;
  std::map<ObjectId, Datum> imported_;
  std::map<std::pair<interpreter::Object*, Name>, Datum> attributes_;
  std::map<std::string, interpreter::Object*> classes_;
  std::map<Datum, Slot*> slots_;
  std::map<Slot*, Datum> wrapped_;
  std::map<Datum, std::string> paths_;
  std::vector<Layer> listed_;
  std::map<Body*, Datum> functions_;
  std::map<const Module*, Body*> bodies_;
  std::set<Datum> live_methods_;
};

}  // namespace irtool::network
