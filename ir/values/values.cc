#include "ir/values/values.h"

#include "ir/flow/syntax.h"

namespace irtool {

Value Values::Of(Ref expression) {
  Value value = evaluator_.solver().Settle([&] { return evaluator_.Of(expression); });
  // Code that never gets a value is broken or dead, and nothing is proven about it.
  return value.sorts == 0 ? Value{sort::kUnknown} : value;
}

std::vector<Ref> Values::FunctionsOf(const Object& callee) {
  return evaluator_.solver().Settle([&] { return evaluator_.FunctionsOf(callee); });
}

std::vector<NodeId> Values::CallsOf(NodeId function) {
  return evaluator_.solver().Settle([&] { return evaluator_.CallsOf({&module_, function}); });
}

bool Values::RunsInNetwork(NodeId id) {
  if (!network_functions_) network_functions_ = FindNetworkFunctions();
  for (NodeId scope = module_.names().ScopeOf(id); scope != kNoNode;
       scope = module_.names().ScopeOf(scope)) {
    if (network_functions_->contains(scope)) return true;
  }
  return false;
}

bool Values::IsCompiled(NodeId function) {
  return evaluator_.solver().Settle([&] {
    return evaluator_.EntryPointOf({&module_, function});
  }) == Framework::kMindSpore;
}

bool Values::IsCell(Ref class_definition) {
  return evaluator_.solver().Settle([&] { return evaluator_.FrameworkOf(class_definition); }) ==
         Framework::kMindSpore;
}

std::set<NodeId> Values::FindNetworkFunctions() {
  const Tree& tree = module_.tree();
  std::set<NodeId> found;
  std::vector<NodeId> pending;
  std::set<Symbol> function_names;
  for (const NodeId function : module_.names().functions()) {
    function_names.insert(tree[function].name);
    if (IsCompiled(function)) pending.push_back(function);
  }

  while (!pending.empty()) {
    const NodeId function = pending.back();
    pending.pop_back();
    if (!found.insert(function).second) continue;
    for (const NodeId id : tree.Subtree(tree.Last(function))) {
      if (!tree.Is(id, Kind::kCall) || !function_names.contains(tree[Callee(tree, id)].name))
        continue;
      for (const Object& callee : Of(tree.First(id)).objects) {
        if (callee.role == Object::Role::kFunction && callee.ref.module == &module_) {
          pending.push_back(callee.ref.node);
        }
      }
    }
  }
  return found;
}

}  // namespace irtool
