// The value analysis as rules use it: what an expression may be, and what code a network runs.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "ir/values/evaluator.h"

namespace irtool {

// Works on demand: only what a question depends on is analysed, in this file or one it imports.
class Values {
 public:
  Values(Module& module, Project& project) : module_(module), evaluator_(project) {}

  Value Of(Ref expression);
  Value Of(NodeId expression) { return Of({&module_, expression}); }

  // The definitions in the project that calling the object may run.
  std::vector<Ref> FunctionsOf(const Object& callee);
  // The calls in this file that may run one of its functions.
  std::vector<NodeId> CallsOf(NodeId function);
  // Whether the node is in a MindSpore `construct` or `@jit` function of this file, or in a
  // function that one of those calls. Graph mode compiles such code.
  bool RunsInNetwork(NodeId id);
  // Whether the function is itself a MindSpore `construct`, or under `@jit`.
  bool IsCompiled(NodeId function);
  bool IsCell(Ref class_definition);

 private:
  std::set<NodeId> FindNetworkFunctions();

  Module& module_;
  Evaluator evaluator_;
  std::optional<std::set<NodeId>> network_functions_;
};

}  // namespace irtool
