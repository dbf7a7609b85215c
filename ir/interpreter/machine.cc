#include "ir/interpreter/machine.h"

#include "ir/flow/syntax.h"
#include "ir/interpreter/language.h"

namespace irtool::interpreter {

Machine::Machine(Installation installed, std::shared_ptr<Project> files)
    : shared_project(std::move(files)),
      project(*shared_project),
      installation(std::move(installed)) {
  special = {Intern("__getattribute__"), Intern("__getattr__"), Intern("__setattr__"),
             Intern("__get__"),          Intern("__set__"),     Intern("__init__"),
             Intern("__new__"),          Intern("__call__")};
  Refuel();
  DefineNatives(*this);
  builtins = StandIn(*this, "builtins");
}

void Machine::Refuel() {
  constexpr size_t kStepsForAnObject = 30;
  last_step = steps + fuel;
  heap.joining_steps = 0;
  most_objects = heap.size() + static_cast<size_t>(fuel) / kStepsForAnObject;
}

bool Machine::is_exhausted() const {
  constexpr int64_t kStepsInDoubt = 600;
  return steps > last_step || heap.joining_steps > fuel || heap.size() > most_objects ||
         (speculates() && steps > paths.sure_until + kStepsInDoubt);
}

Name Machine::NameOf(const Frame& frame, NodeId id) {
  const Tree& tree = frame.tree();
  std::vector<Name>& names = frame.unit->names;
  const auto symbol = static_cast<size_t>(tree[id].name);
  if (symbol >= names.size()) names.resize(tree.symbols().size());
  Name& name = names[symbol];
  if (name == nullptr) name = Intern(tree.Name(id));
  if (frame.class_name == nullptr || !name->starts_with("__") || name->ends_with("__")) return name;
  const std::string& owner = *frame.class_name;
  return Intern("_" + owner.substr(std::min(owner.find_first_not_of('_'), owner.size())) + *name);
}

Datum Machine::Text(std::string_view text) {
  constexpr size_t kLongest = size_t{4} << 20;
  steps += static_cast<int64_t>(text.size() / 16);
  return text.size() > kLongest ? Unknown(sort::kStr) : Intern(text);
}

Object* Machine::New(Type type) {
  Object* object = heap.New(type, ClassOf(type));
  object->site = site;
  return object;
}

Datum Machine::Sequence(Type type, Items items) {
  steps += static_cast<int64_t>(items.values.size() / 2);
  Object* sequence = New(type);
  sequence->contents.items = std::move(items);
  return sequence;
}

Object* Machine::AttributesOf(Object* owner) {
  if (owner->attributes == nullptr) {
    owner->attributes = New(Type::kDict);
    owner->attributes->born = owner->attributes->saved = owner->born;
  }
  return owner->attributes;
}

Unit& Machine::UnitOf(Module& module) {
  return units_.try_emplace(&module, Unit{&module}).first->second;
}

const Code& Machine::CodeOf(Unit& unit, NodeId function) {
  const auto [entry, is_new] = unit.codes.try_emplace(function);
  Code& code = entry->second;
  if (!is_new) return code;
  const Tree& tree = unit.module->tree();
  code = {&unit, function, Signature::Of(tree, function, /*is_bound=*/false)};
  for (const Signature::Parameter& parameter : code.signature.parameters)
    code.names.push_back(Intern(parameter.name));
  for (const NodeId id : OwnNodes(tree, function))
    code.is_generator |= tree.Is(id, Kind::kYield) || tree.Is(id, Kind::kYieldFrom);
  return code;
}

Datum Machine::Pair(Type type, Datum first, Datum second) {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  Object*& known = pairs_[((first.bits * kOdd + second.bits) * kOdd >> 40) % pairs_.size()];
  if (known == nullptr || known->type != type || known->items()[0] != first ||
      known->items()[1] != second)
    known = Sequence(type, {{first, second}}).object();
  return known;
}

Frame& Machine::NewFrame(Frame::Kind kind, Unit& unit, Object* module, Frame* outer) {
  Frame fresh{kind, &unit, module, outer};
  fresh.class_name = outer != nullptr ? outer->class_name : nullptr;
  fresh.doubt = doubt();
  if (free_frames_.empty()) {
    fresh.variables = heap.New(Type::kDict, nullptr);
    return frames_.emplace_back(std::move(fresh));
  }
  Frame& frame = *free_frames_.back();
  free_frames_.pop_back();
  heap.Renew(fresh.variables = frame.variables);
  return frame = std::move(fresh);
}

void Machine::Release(Frame& frame) {
  if (frame.is_kept) return;
  frame.variables->is_dead = true;
  // Else the trail may still refer to it.
  if (frame.variables->saved == frame.variables->born) free_frames_.push_back(&frame);
}

}  // namespace irtool::interpreter
