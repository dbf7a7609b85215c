// The analysis as rules use it: what a value may be, where it goes, and what code may do.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "ir/values/evaluator.h"

namespace irtool {

// The answers for a whole project, for as long as none of its files is edited.
struct Analysis {
  explicit Analysis(Project& project)
      : project(project), sorts(project, Evaluator::Depth::kSorts) {}

  Project& project;
  Evaluator sorts;
  std::optional<Evaluator> types;
  std::optional<Evaluator> nearby;
  std::optional<Evaluator> glances;
};

// Works on demand: only what a question depends on is analysed, in any file of the project.
class Values {
 public:
  Values(Module& module, Analysis& analysis) : Values(module, analysis, analysis.sorts) {}

  // Its answers leave out what other files do to this one, which is quick and proves nothing.
  static Values Nearby(Module& module, Analysis& analysis);

  const Tree& tree() const { return module_.tree(); }

  Value Of(Ref expression);
  Value Of(NodeId expression) { return Of({&module_, expression}); }
  // Likewise with dtypes and ranks, which takes longer.
  Value TypeOf(NodeId expression);
  // Likewise as far as the code nearby shows it, which is quick and proves nothing.
  Value Glance(NodeId expression);
  // What it may be, or the Tensor that it must be for the code around it to run.
  Value OfReceiver(NodeId expression);
  // The one expression of this file that makes the value; else the node itself.
  NodeId OriginOf(NodeId expression);
  // The dotted name of the library function that a call calls, or of the class of the layer. Or
  // empty.
  std::string_view LibraryCallee(NodeId call);
  // Where the project stores something else into a library's name; else no module.
  Ref PatchOf(std::string_view dotted);

  // Of what an expression gives, or a target or definition binds.
  Uses UsesOf(Ref ref, Sharing sharing);
  Uses UsesOf(NodeId id, Sharing sharing) { return UsesOf({&module_, id}, sharing); }
  // One of the steps that UsesOf takes with Sharing::kObject.
  Step StepFrom(const Holder& holder);
  // The names and attributes in a function whose value may reach a read.
  std::vector<NodeId> SourcesOf(Ref read, Ref function, Sharing sharing);
  // The places outside its own scope that may take a top-level variable of this file.
  Uses OutsideReads(std::string_view name);
  // The places that may read or store an attribute of a library's layer.
  Uses AttributeUses(NodeId constructor, std::string_view name);
  // Whether a relative of the class, or other code, may have given its instances the attribute.
  bool IsAttributeTaken(NodeId class_definition, std::string_view name);
  Effects EffectsOf(Ref code);
  Effects EffectsOf(NodeId code) { return EffectsOf({&module_, code}); }

  // The definitions in the project that calling the object may run.
  std::vector<Ref> FunctionsOf(const Object& callee);
  // Those that a call, or reading an attribute, may run itself.
  std::vector<Ref> FunctionsAt(Ref code);
  // Those that any part of some code may run, at any depth.
  std::set<Ref> FunctionsRunBy(Ref code);
  // Those that are found, and whether there may be others.
  Uses CallsOf(Ref function);
  // Whether the node is in a MindSpore `construct` or `@jit` function, or in a function that one of
  // those calls. Graph mode compiles such code.
  bool RunsInNetwork(Ref ref);
  bool RunsInNetwork(NodeId id) { return RunsInNetwork({&module_, id}); }
  // Whether the function is itself a MindSpore `construct`, or under `@jit`.
  bool IsCompiled(Ref function);
  bool IsCell(Ref class_definition);

 private:
  Values(Module& module, Analysis& analysis, Evaluator& evaluator)
      : module_(module), analysis_(analysis), evaluator_(evaluator) {}

  template <typename Query>
  auto Settle(Query query) {
    return evaluator_.solver().Settle(query);
  }

  // By the read that they reach. Those that were not followed to the end are under no read.
  using Sources = std::multimap<Ref, NodeId>;
  const Sources& SourcesIn(Ref function, Sharing sharing);

  Module& module_;
  Analysis& analysis_;
  Evaluator& evaluator_;
  std::map<std::pair<Ref, Sharing>, Sources> sources_;
  std::map<Ref, std::set<Ref>> functions_run_;
  std::map<Ref, bool> runs_in_network_;  // By scope.
};

}  // namespace irtool
