// Vertices for operations, and the values that flow between them.
#pragma once

#include "ir/network/trace/builder.h"
#include "ir/network/trace/mirror.h"

namespace irtool::network {

class Wiring {
 public:
  using Datum = interpreter::Datum;
  using Data = interpreter::Data;

  Wiring(Network& network, Mirror& mirror, GraphBuilder& builder)
      : network_(network),
        mirror_(mirror),
        m_(mirror.machine()),
        builder_(builder),
        first_time_(m_.heap.Tick()) {}

  // Names and places it by its expression.
  size_t Add(Vertex vertex, Ref site);
  void Place(Vertex& vertex, Ref site);
  size_t FileOf(const std::string& path);
  int LineOf(Ref site) const;

  Datum Tensor(std::vector<Outlet> outlets, const std::string& name, Sorts sorts = sort::kGuessed);
  Datum ResultOf(size_t vertex, Ref site, Sorts sorts = sort::kGuessed);
  // The same tensor, from another place.
  Datum Rewired(Datum tensor, Outlet outlet);
  // Gives a new tensor what is known of another.
  static Datum Like(Datum model, Datum tensor);
  // Those that data from the inputs reaches, at any depth.
  Data TensorsIn(const Data& values);
  void Connect(const Data& values, size_t vertex);
  // After a change in place, the tensor and what it is a view of come from `value`.
  void Overwrite(Datum tensor, Datum value);
  // What a module gives back untouched still passes through it, or its folded box would be skipped.
  Datum Through(Datum value, size_t module, int depth = 0);

  // The arguments that are not tensors, as text.
  std::vector<std::string> SettingsOf(const interpreter::Arguments& arguments, Ref site,
                                      bool as_written = false);
  // As for interpreter::Observer.
  Datum Operate(const interpreter::Operation& operation, Datum result);
  // Gives `otherwise`, with no vertex, if none of the values holds a tensor.
  Datum AddOperation(Vertex vertex, const Data& values, Datum otherwise);

 private:
  // Its value where that is a constant, and otherwise its source.
  std::string TextOf(Datum value, Ref written);
  Datum Arithmetic(const interpreter::Operation& operation, Datum result);
  Datum Call(const interpreter::Operation& operation, Datum result);
  Datum Part(Datum whole, int part, std::string_view suffix, Datum result);

  Network& network_;
  Mirror& mirror_;
  interpreter::Machine& m_;
  GraphBuilder& builder_;
  uint32_t first_time_;  // An object that is older holds no data.
  std::map<std::string, size_t> files_;
};

}  // namespace irtool::network
