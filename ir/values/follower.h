// Follows a value forwards, through variables, attributes, containers, calls and imports.
#pragma once

#include <set>
#include <vector>

#include "ir/values/evaluator.h"

namespace irtool {

class Follower {
 public:
  Follower(Evaluator& evaluator, Sharing sharing) : evaluator_(evaluator), sharing_(sharing) {}

  // At an expression, a target or a definition.
  void Start(Ref ref);
  Uses Run();

 private:
  using How = Use::How;
  static constexpr int kDeepest = 4;

  // A node that has the value, or has it inside some containers.
  struct Place {
    Ref ref;
    int depth = 0;
    std::optional<int> position;  // In the outermost, if that is a tuple.
    bool is_target = false;

    auto operator<=>(const Place&) const = default;
  };

  void Note(How how, Ref ref) { uses_.push_back({how, ref}); }
  void Go(Ref expression, int depth, std::optional<int> position = {});
  void Store(Ref target, int depth, std::optional<int> position = {});
  void Add(const Place& place);
  void GoToAll(const Uses& accesses, const Place& place);
  void GoInto(Ref container, const Place& place, int depth);
  void GoToCalls(Ref function, const Place& place, int depth);

  void VisitTarget(const Place& place);
  void VisitVariable(const Place& place);
  void VisitStore(Ref owner, std::string_view name, const Place& place);
  void VisitChildren(const Object& parent, int depth);
  void VisitDefinition(Ref definition);
  void VisitBases(Ref class_definition);

  void Lose(const Place& place, Ref call);
  void VisitExpression(const Place& place);
  void VisitItem(const Place& place, Ref subscript);
  void VisitAttribute(const Place& place, Ref attribute);
  void VisitContainerAttribute(const Place& place, Ref attribute);
  void VisitArgument(const Place& place, Ref call, NodeId argument);
  void VisitParameters(const Object& function, const Place& place, Ref call, NodeId argument);
  void VisitMethodArgument(const Value& receiver, const Place& place, Ref call, NodeId argument);
  void VisitLibraryArgument(const Object& callee, const Place& place, Ref call, NodeId argument);
  void VisitBuiltinArgument(std::string_view name, const Place& place, Ref call, NodeId argument);
  bool PassesOn(const Operator& row) const;

  Evaluator& evaluator_;
  Sharing sharing_;
  std::set<Place> seen_;
  std::vector<Place> pending_;
  Uses uses_;
};

}  // namespace irtool
