#include "rewrite/passes/reorder_hooks/condition.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "ir/values/library.h"
#include "rewrite/passes/reorder_hooks/uses.h"

namespace irtool::hooks {
namespace {

class Steadiness {
 public:
  Steadiness(RuleContext& context, const Hook& hook, const std::set<NodeId>& between)
      : context_(context),
        tree_(context.tree()),
        names_(context.module().names()),
        hook_(hook),
        between_(between) {}

  bool Holds(NodeId id) {
    if (tree_.Is(id, Kind::kName)) return OfName(id);
    if (tree_.Is(id, Kind::kAttribute)) return OfAttribute(id);
    // The index may be valid only because of a check in between.
    return !tree_.Is(id, Kind::kSubscript) || (tree_.Name(tree_.First(id)) == "shape" &&
                                               !Crosses(Kind::kRaise) && !Crosses(Kind::kAssert));
  }

 private:
  bool Crosses(Kind kind) const {
    return std::ranges::any_of(between_, [&](NodeId id) { return tree_.Is(id, kind); });
  }

  // Any function but a constructor may be run by a call in between.
  bool MayRun(NodeId id) const {
    const NodeId frame = names_.FrameOf(id);
    if (frame == hook_.function) return between_.contains(id);
    return frame != tree_.root() && tree_.Name(frame) != "__init__" && Crosses(Kind::kCall);
  }

  // Whether the test looks at the contents of something that can change, such as a list.
  bool ReadsContents(NodeId id) {
    const Variant comparison = tree_[tree_.Parent(id)].variant;
    return Postfix(tree_, id, Kind::kAttribute) == kNoNode && comparison != Variant::kIs &&
           comparison != Variant::kIsNot &&
           !context_.values().Of(id).Is(sort::kNumber | sort::kNone | sort::kStr | sort::kDtype);
  }

  // By a write, a method call, or a second name that is not followed.
  bool MayChangeContents(NodeId read) {
    if (tree_[read].field == Field::kValue && tree_.Is(tree_.Parent(read), Kind::kAssign) &&
        names_.FrameOf(read) == hook_.function) {
      return true;
    }
    const bool calls_method =
        Postfix(tree_, Postfix(tree_, read, Kind::kAttribute), Kind::kCall) != kNoNode;
    return MayRun(read) &&
           (calls_method || MayMutate(context_.values(), {&context_.module(), read}));
  }

  bool OfName(NodeId name) {
    const Variable* variable = names_.VariableOf(name);
    if (variable == nullptr || variable->rebound_elsewhere) return false;
    const bool is_constant = variable->scope == tree_.root() && variable->bindings.size() == 1;
    if (variable->scope != hook_.function && !is_constant) return false;
    if (std::ranges::any_of(variable->bindings, [&](NodeId id) { return between_.contains(id); }))
      return false;
    return !ReadsContents(name) ||
           std::ranges::none_of(variable->reads, [&](NodeId id) { return MayChangeContents(id); });
  }

  bool OfAttribute(NodeId attribute) {
    const std::string_view name = tree_.Name(attribute);
    NodeId base = tree_.Unwrap(tree_.First(attribute));
    const Value owner = context_.values().Of(base);
    if (library::IsMetadata(name) && owner.Without(sort::kNone).Is(sort::kAnyTensor)) return true;
    if (owner.Is(sort::kObject) && owner.objects[0].role == Object::Role::kLibraryName) {
      return context_.values().Of(attribute).Is(sort::kDtype);
    }
    while (tree_.Is(base, Kind::kAttribute)) base = tree_.Unwrap(tree_.First(base));
    const Variable* variable = tree_.Is(base, Kind::kName) ? names_.VariableOf(base) : nullptr;
    if (variable == nullptr || variable->bindings[0] != SelfParameter(tree_, hook_.function))
      return false;

    const auto switches_mode = [&](NodeId id) {
      return tree_.Is(id, Kind::kAttribute) &&
             Words{"set_train train eval"}.Contains(tree_.Name(id));
    };
    if (name == "training" && std::ranges::any_of(between_, switches_mode)) return false;
    const bool reads_contents = ReadsContents(attribute);
    return std::ranges::none_of(names_.Occurrences(name), [&](NodeId id) {
      if (!tree_.Is(id, Kind::kAttribute))
        return tree_.Is(id, Kind::kFunctionDef);  // A property is a call.
      return tree_[id].variant != Variant::kPlain ? MayRun(id)
                                                  : reads_contents && MayChangeContents(id);
    });
  }

  RuleContext& context_;
  const Tree& tree_;
  Names& names_;
  const Hook& hook_;
  const std::set<NodeId>& between_;
};

}  // namespace

Obstacle FindUnsteadyPart(RuleContext& context, const Hook& hook, NodeId test,
                          const std::set<NodeId>& between) {
  Steadiness steadiness(context, hook, between);
  for (const NodeId id : context.tree().Subtree(test)) {
    const Kind kind = context.tree()[id].kind;
    if (kind == Kind::kCall || kind == Kind::kNamedExpr || kind == Kind::kLambda ||
        kind == Kind::kAwait || IsComprehension(kind)) {
      return Remark{
          id, "the hook's condition calls or binds something, so it cannot be tested earlier"};
    }
    if (!steadiness.Holds(id)) {
      return Remark{id, "the hook's condition reads " + context.Quote(id) +
                            ", which may be different earlier"};
    }
  }
  return std::nullopt;
}

}  // namespace irtool::hooks
