// How each value follows from others. Defined in evaluate_*.cc; rules use values.h instead.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/project/project.h"
#include "ir/values/solver.h"

namespace irtool {

enum class Framework : uint8_t { kNone, kMindSpore, kTorch };

// Every member reads other values through the solver, so none recurses into the input.
class Evaluator {
 public:
  explicit Evaluator(Project& project)
      : project_(project), solver_([this](const Question& question) { return Answer(question); }) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  Solver& solver() { return solver_; }
  const Value& Of(Ref expression) { return Ask(About::kExpression, expression); }

  // evaluate_classes.cc
  Framework FrameworkOf(Ref class_definition);
  // For the method that calling a network runs, or a function under `@jit`.
  Framework EntryPointOf(Ref function);
  // The definitions in the project that calling the object may run.
  std::vector<Ref> FunctionsOf(const Object& callee);
  // The calls in the same file that may run the function.
  std::vector<NodeId> CallsOf(Ref function);

 private:
  using About = Question::About;

  struct Lineage {
    std::vector<Ref> classes;  // The class itself, then its bases in the project.
    std::vector<std::string> library_bases;
    bool has_unknown_base = false;
    bool forks = false;  // Whether some class has several bases in the project.
  };

  const Value& Ask(About about, Ref ref, uint32_t index = 0, std::string_view name = {}) {
    return solver_.Ask({about, ref, index, name});
  }

  // evaluate_expressions.cc
  Value Answer(const Question& question);
  Value Expression(Ref ref);
  Value Display(Ref ref);
  Value Subscript(Ref ref);
  Value Attribute(const Value& owner, std::string_view name);

  // evaluate_calls.cc
  Value Call(Ref call);
  Value CallObject(const Object& callee, Ref call);
  Value CallLibrary(const std::string& name, Ref call);
  Value CallBuiltin(std::string_view name, Ref call);
  Value CallNetwork(const Object& network, Ref call);
  Value AssumedResult(Ref call);
  bool IsInNetworkClass(Ref ref);
  Value Result(Ref function);

  // evaluate_variables.cc
  Value Read(Ref name);
  Value DefinedBy(Ref frame, DefinitionId id);
  Value Narrow(const Value& value, Ref test, bool passed);
  Value Target(Ref target);
  Value Assigned(Ref target);
  Value WithAddedItems(Value container, Module& module, std::span<const NodeId> reads);
  Value ArraysStoredIn(Ref binding);
  Value ItemAddedAt(Ref read);
  Value Function(Ref definition);

  // evaluate_parameters.cc
  Value Parameter(Ref parameter);
  bool IsUsedAsNonTensor(Ref read);
  Value Declared(Value value, Ref annotation);
  Value Type(Ref annotation);
  Value GenericType(Ref annotation);
  Value QuotedType(Ref annotation);

  // evaluate_imports.cc
  Value Imported(Ref alias);
  Value ModuleNamed(Module& importer, std::string_view name);
  Value ModuleMember(const std::string& stem, std::string_view name);
  Value Global(Module& module, std::string_view name);
  Value GlobalOrBuiltin(Module& module, std::string_view name);

  // evaluate_classes.cc
  Lineage LineageOf(Ref class_definition);
  Value Member(Ref class_definition, Object::Role role, std::string_view name);
  std::optional<Value> AttributeStores(const std::vector<Ref>& family, std::string_view name);

  Project& project_;
  Solver solver_;
};

// The result of a binary operator or comparison.
Value Combine(const Value& left, Variant operation, const Value& right);

}  // namespace irtool
