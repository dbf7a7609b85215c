// Follows a value forwards, through variables, attributes, containers, calls and imports.
#pragma once

#include <set>
#include <vector>

#include "ir/operators/operator.h"
#include "ir/values/evaluator.h"

namespace irtool {

class Follower {
 public:
  Follower(Evaluator& evaluator, Sharing sharing) : evaluator_(evaluator), sharing_(sharing) {}

  // At an expression, a target or a definition.
  void Start(Ref ref);
  Uses Run();
  Step StepFrom(const Holder& place);

 private:
  using How = Use::How;
  static constexpr int kDeepest = 4;

  void Note(How how, Ref ref) { uses_.push_back({how, ref}); }
  void Go(Ref expression, int depth, std::optional<int> position = {});
  void Store(Ref target, int depth, std::optional<int> position = {});
  void Add(const Holder& place);
  void GoToAll(const Uses& accesses, const Holder& place);
  void GoInto(Ref container, const Holder& place, int depth);
  void GoToCalls(Ref function, const Holder& place, int depth);

  void VisitTarget(const Holder& place);
  void VisitVariable(const Holder& place);
  void VisitStore(Ref owner, std::string_view name, const Holder& place);
  void VisitChildren(const Object& parent, int depth);
  void VisitDefinition(Ref definition);
  void VisitBases(Ref class_definition);

  void Lose(const Holder& place, Ref call);
  void VisitExpression(const Holder& place);
  void VisitItem(const Holder& place, Ref subscript);
  void VisitAttribute(const Holder& place, Ref attribute);
  void VisitContainerAttribute(const Holder& place, Ref attribute);
  void VisitArgument(const Holder& place, Ref call, NodeId argument);
  void VisitParameters(const Object& function, const Holder& place, Ref call, NodeId argument);
  void VisitMethodArgument(const Value& receiver, const Holder& place, Ref call, NodeId argument);
  void VisitLibraryArgument(const Object& callee, const Holder& place, Ref call, NodeId argument);
  void VisitBuiltinArgument(std::string_view name, const Holder& place, Ref call, NodeId argument);
  bool PassesOn(const Operator& row) const;

  Evaluator& evaluator_;
  Sharing sharing_;
  std::set<Holder> seen_;
  std::vector<Holder> pending_;
  Uses uses_;
};

}  // namespace irtool
