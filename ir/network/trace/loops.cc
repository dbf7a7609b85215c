// Loops: a pass for each layer that they go over, or else one pass for all.
#include <algorithm>

#include "ir/network/trace/tracer.h"
#include "ir/tree/printer.h"

namespace irtool::network {

// Whether the passes of a loop over known items may run different layers, or take different data.
bool Tracer::PassesDiffer(const FramePointer& frame, NodeId loop, const ObjectIds& items) {
  const Tree& tree = frame->code->tree();
  if (items.size() < 2 ||
      !std::ranges::all_of(items, [&](ObjectId item) { return (*this)[item].IsNumber(); }))
    return true;
  bool is_read = false;
  bool picks = false;
  for (const NodeId id : tree.Subtree(tree.Child(loop, Field::kBody))) {
    is_read |= tree.Is(id, Kind::kName) && tree.Name(id) == tree.Name(tree.First(loop));
    const std::string dotted = DottedName(tree, tree.First(id));
    if (dotted.empty() || (!tree.Is(id, Kind::kSubscript) && !tree.Is(id, Kind::kCall))) continue;
    const ObjectId owner = Evaluate(frame, tree.First(id));
    const Description& description = Describe(owner);
    picks |= tree.Is(id, Kind::kCall)
                 ? dotted == "getattr" || !layers_.Describe(description.function).path.empty()
                 : description.container || !(*this)[owner].items.empty();
  }
  return is_read && picks;
}

Interpreter::Exit Tracer::Jump(const FramePointer& frame, NodeId statement) {
  const Kind kind = frame->code->tree()[statement].kind;
  if (!jumps_.empty()) jumps_.back()[kind].push_back(frame->variables);
  builder_.MarkJump(
      Add({.op = kind == Kind::kBreak ? "break" : "continue"}, {frame->code, statement}));
  return kind == Kind::kBreak ? Exit::kBreak : Exit::kContinue;
}

void Tracer::Rejoin(const FramePointer& frame, Kind jump) {
  for (const Variables& variables : std::exchange(jumps_.back()[jump], {})) {
    for (const auto& [name, value] : variables)
      frame->variables[name] = Join(frame->variables[name], value);
  }
}

Interpreter::Exit Tracer::Iterate(const FramePointer& frame, NodeId loop) {
  const Tree& tree = frame->code->tree();
  const bool is_for = tree.Is(loop, Kind::kFor);
  const NodeId iterable = tree.Child(loop, Field::kIter);
  const SourceObject items = ItemsOf(is_for ? Evaluate(frame, iterable) : kUnknown);
  const std::string head = OneLine(tree, tree.First(loop));
  const size_t vertex =
      Add({.kind = VertexKind::kLoop,
           .op = is_for ? "for " + head + " in " + OneLine(tree, iterable) : "while " + head},
          {frame->code, loop});
  const int doubt = doubt_;
  Exit exit = Exit::kNone;
  jumps_.emplace_back();
  {
    const GraphBuilder::Inside inside(builder_, vertex);
    if (items.open || !PassesDiffer(frame, loop, items.items)) {
      IterateOnce(frame, loop, items, vertex);
    } else {
      for (size_t pass = 0; pass < items.items.size() && exit < Exit::kBreak && fuel_ >= 0;
           ++pass) {
        Assign(frame, tree.First(loop), items.items[pass]);
        exit = Run(frame, tree.Child(loop, Field::kBody));
        Rejoin(frame, Kind::kContinue);
      }
    }
  }
  Rejoin(frame, Kind::kBreak);
  jumps_.pop_back();
  builder_.DropIfEmpty(vertex);
  if (frame->result == kNoObject) doubt_ = doubt;
  if (exit >= Exit::kBreak) return exit == Exit::kBreak ? Exit::kNone : exit;
  return Run(frame, tree.Child(loop, Field::kElse));
}

// One pass stands for all. What it leaves in a variable reaches the next through a stand-in.
void Tracer::IterateOnce(const FramePointer& frame, NodeId loop, const SourceObject& items,
                         size_t vertex) {
  const Tree& tree = frame->code->tree();
  const NodeId body = tree.Child(loop, Field::kBody);
  const auto before = frame->variables;
  std::map<std::string, size_t> carried;
  for (const NodeId id : tree.Subtree(body)) {
    const auto known = frame->variables.find(tree.Name(id));
    if (!IsBinding(tree[id]) || known == frame->variables.end() || carried.contains(known->first))
      continue;
    const SourceObject& thing = (*this)[known->second];
    if (thing.sort == Sort::kList || thing.sort == Sort::kDict) continue;
    builder_.Dissolve(carried[known->first] = builder_.Add({}));
    const bool may_be_none = !IsTensor(known->second) || thing.open;
    known->second =
        Join(known->second, Tensor({{carried[known->first]}}, known->first, may_be_none));
  }
  if (!items.open) builder_[vertex].arguments = {std::to_string(items.items.size())};
  ++doubt_;
  if (tree.Is(loop, Kind::kWhile)) Connect({Evaluate(frame, tree.First(loop))}, vertex);
  if (tree.Is(loop, Kind::kFor))
    Assign(frame, tree.First(loop), items.open ? AnyOf(items.items) : kUnknown);
  Run(frame, body);
  Rejoin(frame, Kind::kContinue);
  for (const auto& [name, stand_in] : carried) {
    ObjectId& value = frame->variables[name];
    Connect({value}, stand_in, true);
    if (tree.Is(loop, Kind::kWhile)) value = Join(before.at(name), value);
  }
}

}  // namespace irtool::network
