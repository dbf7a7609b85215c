// Python's scopes, as frames.
#include <algorithm>

#include "ir/interpreter/language.h"

namespace irtool::interpreter {
namespace {

Datum FindLocal(Frame& frame, Name name) {
  for (const Frame* each = &frame; each->kind != Frame::Kind::kModule; each = each->outer) {
    if (each != &frame && each->kind == Frame::Kind::kClass) {
      if (*name == "__class__" && each->made_class != nullptr) return each->made_class;
      continue;
    }
    if (std::ranges::count(each->globals, name) > 0) break;
    if (const Datum found = each->variables->table().Get(name)) return found;
  }
  return {};
}

Object* HomeOf(Frame& frame, Name name) {
  if (std::ranges::count(frame.globals, name) > 0) return frame.module->attributes;
  if (std::ranges::count(frame.nonlocals, name) == 0) return frame.variables;
  Object* nearest = nullptr;
  for (const Frame* each = frame.outer; each != nullptr; each = each->outer) {
    if (each->kind != Frame::Kind::kFunction) continue;
    if (each->variables->table().Get(name)) return each->variables;
    if (nearest == nullptr) nearest = each->variables;
  }
  return nearest != nullptr ? nearest : frame.variables;
}

}  // namespace

Datum Builtin(Machine& m, std::string_view name) {
  return FindGlobal(m, m.builtins, m.Intern(name));
}

Datum Load(Machine& m, Frame& frame, Name name) {
  Datum found = FindLocal(frame, name);
  for (Frame* each = &frame; !found && m.observer != nullptr && each != nullptr;
       each = each->outer) {
    if (each->asks_observer || (each->function != nullptr && each->function->outside != 0))
      found = m.observer->Global(each->function, name);
  }
  if (!found) found = FindGlobal(m, frame.module, name);
  if (!found) found = FindInModule(m, m.builtins, name);
  if (!found && frame.module->is_open) return m.Unknown(sort::kLost);
  if (!MayBeAbsent(found)) return found;
  return Present(m, found, "NameError", "name '" + *name + "' is not defined");
}

void Store(Machine& m, Frame& frame, Name name, Datum value) {
  Table& variables = m.heap.Write(HomeOf(frame, name)).table;
  if (value) {
    variables.Set(name, value);
  } else {
    variables.Remove(name);
  }
}

}  // namespace irtool::interpreter
