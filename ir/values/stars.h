// What `from m import *` brings in.
#pragma once

#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/flow/module.h"

namespace irtool {
class Evaluator;
}  // namespace irtool

namespace irtool::evaluate {

// All that it reaches, through any number of such imports.
struct Stars {
  using Global = std::pair<uint32_t, std::string_view>;  // A key, and the stem that has it.

  std::set<std::string_view> stems;
  std::vector<Global> globals;  // Sorted by key.
  std::vector<Ref> libraries;   // Statements.
  bool is_complete = true;
};

// Where a name at the top of a module may come from.
struct Binders {
  std::vector<Module*> modules;  // They have a variable of that name.
  Module* next = nullptr;        // It has more of the answer.
  bool is_complete = true;
};

// It is kept for as long as the evaluator.
const Stars& StarsOf(Evaluator& evaluator, Module& module);
// The modules that may bind `name`, among this one and those that it imports with `*`.
Binders BindersOf(Evaluator& evaluator, Module& module, std::string_view name);
// Whether `name` in one module, or any name if it is empty, may be another's through `*`.
bool Offers(Evaluator& evaluator, Module& source, Module& binder, std::string_view name);

}  // namespace irtool::evaluate
