// The arguments with which a network is called, each with its vertex.
#pragma once

#include "ir/network/trace/inputs.h"
#include "ir/network/trace/wiring.h"

namespace irtool::network {

class Entrance {
 public:
  // `entry` is null if the network is one of the framework's own layers.
  Entrance(Network& network, Mirror& mirror, Wiring& wiring, Body* entry);

  // Any value for each parameter.
  interpreter::Arguments Unknown();
  // Throws InputError if the shapes do not suit the function.
  interpreter::Arguments Given(const std::vector<InputShape>& shapes);

 private:
  using Parameter = Signature::Parameter;

  // Null if the function has none for it.
  const Parameter* TakerOf(const InputShape& shape, size_t position) const;
  NodeId DefaultOf(const Parameter& parameter) const;
  interpreter::Datum Add(Vertex input, const Parameter* parameter, Sorts sorts);
  [[noreturn]] void Refuse(const std::string& reason) const;

  Network& network_;
  interpreter::Machine& m_;
  Wiring& wiring_;
  Ref definition_;
  std::vector<Parameter> parameters_{{.name = "x"}};
};

}  // namespace irtool::network
