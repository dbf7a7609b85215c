// Classes: their relatives, their attributes, and which of them are networks.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "ir/operators/operator.h"
#include "ir/values/evaluator.h"

namespace irtool::evaluate {

struct Lineage {
  std::vector<Ref> classes;  // The class itself, then its bases in the project.
  std::vector<std::string_view> library_bases;
  bool has_unknown_base = false;
  bool has_lost_base = false;  // It may be any class of the project's.
  bool forks = false;          // Whether some class has several bases in the project.

  bool MayDeriveFrom(Ref base) const {
    return has_lost_base || std::ranges::count(classes, base) > 0;
  }
};

Lineage LineageOf(Evaluator& evaluator, Ref class_definition);
Framework FrameworkOf(Evaluator& evaluator, Ref class_definition);
// For the method that calling a network runs, or a function under `@jit`.
Framework EntryPointOf(Evaluator& evaluator, Ref function);
// The functions of the project that calling the object may run.
std::vector<Object> FunctionsOf(Evaluator& evaluator, const Object& callee);
// Those that reading the attribute may run.
std::vector<Ref> PropertiesAt(Evaluator& evaluator, Ref attribute);
// For kSelf it has the subclasses, wherever they are, and their other bases.
Uses FamilyOf(Evaluator& evaluator, Ref class_definition, Object::Role role);
bool IsAmong(const Uses& family, Ref class_definition);
bool MayBeOf(const Value& owner, const Uses& family);
// In the body of the class or of a base, or by a store through their `self`.
bool Defines(Evaluator& evaluator, Ref class_definition, std::string_view name);
// Has kMissing if the project's code does not give the class the attribute.
Value Member(Evaluator& evaluator, Ref class_definition, Object::Role role, std::string_view name);
// The class of the method whose `self` or `super()` an expression is.
Ref ClassOfSelf(Ref owner);

}  // namespace irtool::evaluate
