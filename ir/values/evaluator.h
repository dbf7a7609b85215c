// How each answer follows from others. Defined in evaluate_*.cc; rules use values.h instead.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "ir/flow/signature.h"
#include "ir/project/project.h"
#include "ir/values/semantics.h"
#include "ir/values/solver.h"

namespace irtool {

// Every member reads other answers through the solver, so none recurses into the input.
class Evaluator {
 public:
  using About = Question::About;

  enum class Depth : uint8_t {
    kSorts,  // An operator's operands are seldom needed for these, and are then not followed.
    kTypes,
    kNearby,  // Sorts, with imports followed and no other file searched. It proves nothing.
    kGlance,  // Types, as far as they show without callers and other files. It proves nothing.
  };

  Evaluator(Project& project, Depth depth)
      : project_(project),
        finds_types_(depth == Depth::kTypes || depth == Depth::kGlance),
        is_nearby_(depth == Depth::kNearby),
        is_glance_(depth == Depth::kGlance),
        solver_([this](const Question& question) { return AnswerTo(question); },
                project.bytes_read()) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  Solver& solver() { return solver_; }
  const Value& Ask(About about, Ref ref, uint32_t index = 0, std::string_view name = {}) {
    return solver_.Ask({about, ref, index, name}).value;
  }
  const Uses& AskUses(About about, Ref ref, uint32_t index = 0, std::string_view name = {}) {
    return solver_.Ask({about, ref, index, name}).uses;
  }
  const Value& Of(Ref expression) { return Ask(About::kExpression, expression); }
  const Uses& UsesOf(Ref ref, Sharing sharing) {
    return AskUses(About::kUses, ref, static_cast<uint32_t>(sharing));
  }

  // evaluate_classes.cc
  Framework FrameworkOf(Ref class_definition);
  // For the method that calling a network runs, or a function under `@jit`.
  Framework EntryPointOf(Ref function);
  // The functions of the project that calling the object may run.
  std::vector<Object> FunctionsOf(const Object& callee);
  // Those that reading the attribute may run.
  std::vector<Ref> PropertiesAt(Ref attribute);

  // evaluate_demands.cc: the Tensor that an expression must be if the code is not to raise;
  // otherwise unknown.
  Value DemandAt(Ref expression);
  // evaluate_effects.cc
  Effects EffectsOf(Ref code);
  // Whether a call of this row, or the one that made its layer, asks it to write into its input.
  bool IsAskedToWrite(const Object& callee, Ref call);
  // evaluate_hooks.cc
  struct Hooks {
    std::vector<Ref> functions;
    bool has_unknown = false;

    // Those that the layer gets or gives.
    bool MayReplaceValues() const;
  };
  // For a library's layer or an instance.
  Hooks HooksOn(const Object& layer);
  // evaluate_imports.cc: what the project stores into a library's name.
  Value PatchOf(Module& module, std::string_view dotted);
  // The imports, free names, attributes and reflection that may take a module's variable.
  Uses OutsideReads(Module& module, std::string_view name);

 private:
  friend class Follower;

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

  // What `from m import *` reaches, through any number of such imports.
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

  const Project::Search& Find(Module& from, Mention mention, std::string_view name) {
    if (is_nearby_) return alone_.try_emplace(&from, Project::Search{{&from}}).first->second;
    return is_glance_ ? nothing_ : project_.Find(from, mention, name);
  }
  const Project::Search& FindDoubts(Module& from, Mention mention, std::string_view name) {
    return is_glance_ || is_nearby_ ? Find(from, mention, name)
                                    : project_.FindDoubts(from, mention, name);
  }
  bool HasMethod(Module& from, std::string_view name) {
    return !is_glance_ && project_.HasMethod(from, name);
  }
  // Like FindDoubts, where it does not matter which file has it.
  bool IsInDoubt(Module& from, Mention mention, std::string_view name) {
    return !is_glance_ && project_.IsInDoubt(from, mention, name);
  }
  std::string_view Intern(std::string_view text) { return names_.Text(names_.Intern(text)); }

  // evaluate_expressions.cc
  Answer AnswerTo(const Question& question);
  Value Made(Ref ref);
  Value Expression(Ref ref);
  Value Display(Ref ref);
  Value Subscript(Ref ref);
  Value Attribute(const Value& owner, std::string_view name, Ref place);
  Value AddedTo(Ref container);

  // evaluate_calls.cc
  Value Call(Ref call);
  Value CallValue(const Value& callee, Ref call, const Value* input = nullptr);
  Value CallObject(const Object& callee, Ref call, const Value* input);
  Value CallMethod(const Value& receiver, std::string_view name, Ref call);
  Value CallRow(const Operator& row, Framework framework, Ref call, const Value* receiver,
                const Value* input = nullptr, Ref layer = {});
  Value Operand(Ref argument);
  Value CallLayers(const Value& layers, Ref call, const Value* input);
  bool AlwaysComputes(const Object& layers, bool must_be_new = false);
  Value Result(Ref function);

  // evaluate_builtins.cc
  Value CallBuiltin(std::string_view name, Ref call);
  Value Super(Ref call);
  Value CallContainerMethod(const Value& container, std::string_view name, Ref call);

  // evaluate_variables.cc
  Value Read(Ref name);
  Value DefinedBy(Ref frame, DefinitionId id);
  Value Narrow(const Value& value, Ref test, bool passed);
  Value Target(Ref target);
  Value Assigned(Ref target);
  bool MayBeReshaped(Ref target);
  Value Decorated(Ref definition);
  bool KeepsFunction(Ref decorator);

  // evaluate_parameters.cc
  Value Parameter(Ref parameter);
  Value Passed(Ref parameter, const Use& call, bool& is_omitted);
  bool LooksLikeTensor(Ref parameter);
  bool IsUsedAsNonTensor(Ref read);
  Value Declared(Value value, Ref annotation);
  Value Type(Ref annotation);
  Value GenericType(Ref annotation);
  Value QuotedType(Ref annotation);

  // evaluate_imports.cc
  Value LibraryName(Module& user, std::string_view dotted);
  Value Imported(Ref alias);
  Value ModuleNamed(Module& importer, std::string_view name);
  Value ModuleMember(std::string_view stem, std::string_view name);
  Value Global(Module& module, std::string_view name);
  Value GlobalOrBuiltin(Module& module, std::string_view name);
  Value Patch(Module& module, std::string_view name);
  std::vector<std::string_view> StarSources(Module& module, Stars& others, NodeId after = kNoNode);
  const Stars& StarsOf(Module& module);
  Binders BindersOf(Module& module, std::string_view name);
  bool Offers(Module& source, Module& binder, std::string_view name);
  Uses Importers(Module& any, std::string_view name);
  bool MayBeModule(Ref owner, Module& module, std::string_view name, bool counts_lost);
  bool IsOpenToReads(Module& module);
  Uses ModuleReflections(Module& module, Mention mention);
  // The attributes and reflection, in any file, that may read or store a module's variable.
  Uses ModuleAccesses(Module& module, Mention mention, std::string_view name);

  // evaluate_classes.cc
  Lineage LineageOf(Ref class_definition);
  Uses FamilyOf(Ref class_definition, Object::Role role);
  Value Member(Ref class_definition, Object::Role role, std::string_view name);
  Value OwnerOf(Module& module, const Reflection& reflection);
  bool Reaches(Ref node, Mention mention, std::string_view name);
  Value StoredBy(const Use& access);
  bool MayBeOf(const Value& owner, const Uses& family);
  Uses Reflections(Ref class_definition, Object::Role role, Mention mention);
  // Likewise for an attribute of a class's instances.
  Uses Accesses(Ref class_definition, Object::Role role, Mention mention, std::string_view name);
  bool Defines(Ref class_definition, std::string_view name);

  // evaluate_callers.cc
  Uses FindUses(Ref start, Sharing sharing);
  Uses Calls(Ref function);
  Uses ImplicitCalls(Ref class_definition, std::string_view method);
  Uses Constructions(Ref class_definition);
  Uses Instances(Ref class_definition);

  // evaluate_demands.cc
  Value DemandOnBinding(Ref binding);
  Value DemandOnResult(Ref expression);
  Value DemandByCallee(Ref call, NodeId argument);
  std::optional<Value> DemandIn(Ref statement, Symbol name, bool must_go_on);
  // The framework whose tensors alone have this method, as it is called there; or none.
  Framework TellingFramework(Ref call);

  // evaluate_effects.cc
  bool MayRunSpecialMethod(Ref operation);
  Effects EffectsOfCall(Ref call);

  Project& project_;
  bool finds_types_;
  bool is_nearby_;
  bool is_glance_;
  Project::Search nothing_;
  std::map<Module*, Project::Search> alone_;
  SymbolTable names_;
  std::map<Module*, Stars> stars_;
  Solver solver_;
};

}  // namespace irtool
