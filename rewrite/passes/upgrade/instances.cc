#include "rewrite/passes/upgrade/instances.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/tree/printer.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {
namespace {

// The `target` of `target = value`, also from an arm of a ternary. Else kNoNode.
NodeId HolderOf(const Tree& tree, NodeId value) {
  NodeId outer = tree.WithParentheses(value);
  if (tree.Is(tree.Parent(outer), Kind::kIfExp) && tree[outer].field != Field::kTest)
    outer = tree.WithParentheses(tree.Parent(outer));
  const NodeId statement = tree.Parent(outer);
  const bool is_plain = tree.Is(statement, Kind::kAssign) &&
                        tree.Next(tree.First(statement)) == outer && tree.Last(statement) == outer;
  const NodeId target = is_plain ? tree.First(statement) : kNoNode;
  const bool is_own = tree.Is(target, Kind::kAttribute) && tree.Name(tree.First(target)) == "self";
  return is_own || tree.Is(target, Kind::kName) ? target : kNoNode;
}

// Sorts the uses of an operator into its calls, and what stands in the way of changing them.
class Sorter {
 public:
  Sorter(RuleContext& context, NodeId made) : context_(context), tree_(context.tree()) {
    const Value value = context.values().Of(made);
    has_object_ = !value.objects.empty();
    if (value.objects.size() == 1) object_ = value.objects[0];
    found_.constructors = {made};
  }

  Instances Run() {
    for (size_t i = 0; i < found_.constructors.size(); ++i) {
      const NodeId made = found_.constructors[i];
      AddPlace(made);
      for (const Use& use : context_.values().UsesOf(made, Sharing::kObject)) Add(use, made);
    }
    const auto by_place = [&](NodeId id) { return tree_.Anchor(id).begin; };
    std::ranges::stable_sort(found_.constructors, {}, by_place);
    std::ranges::stable_sort(found_.calls, {}, by_place);
    return std::move(found_);
  }

 private:
  void Escape(NodeId where, std::string how, bool is_call = false) {
    found_.is_only_called &= is_call;
    if (std::ranges::count(found_.escapes, how, &Remark::text) == 0)
      found_.escapes.push_back({where, std::move(how)});
  }

  void Add(const Use& use, NodeId made) {
    if (use.how == Use::How::kUnread) return Escape(made, context_.FileOf(use) + " may use it too");
    const Tree& tree = use.ref.tree();
    const bool is_import =
        use.how == Use::How::kHeld && tree.Is(tree.Parent(use.ref.node), Kind::kAlias);
    const Value value =
        use.how == Use::How::kRead ? context_.values().Of(use.ref).Without(sort::kNone) : Value();
    // The solver has no objects for a dataset's transforms, so each read of those counts.
    const bool is_read =
        value.MayBe(sort::kAnyOwn) || (use.how == Use::How::kRead && !has_object_) ||
        std::ranges::any_of(value.objects, [&](const Object& each) { return IsFollowed(each); });
    if (use.ref.module != &context_.module()) {
      if (is_import || is_read)
        Escape(made, context_.FileOf(use) + (is_import ? " may import it" : " uses it too"));
    } else if (use.is_open() && !seen_.contains(use.ref.node)) {
      Escape(use.ref.node, "it is stored or passed on here, so not all its calls are seen");
    } else if (use.how == Use::How::kHeld &&
               tree.Is(context_.module().names().ScopeOf(use.ref.node), Kind::kClassDef)) {
      Escape(use.ref.node, "it is an attribute of the class");
    } else if (is_read && !seen_.contains(use.ref.node)) {
      AddRivals(use.ref.node, value);
      AddPlace(use.ref.node);
    }
  }

  bool IsFollowed(const Object& each) const {
    return each == object_ || (each.ref.module == &context_.module() &&
                               std::ranges::count(found_.constructors, each.ref.node) > 0);
  }

  // What else a read of it may be.
  void AddRivals(NodeId read, const Value& value) {
    bool is_alike = value.Is(sort::kObject);
    for (const Object& each : value.objects) {
      if (IsFollowed(each)) continue;
      const bool is_sibling = each.role == object_.role && each.ref.module == &context_.module() &&
                              library::Canonical(each.name) == library::Canonical(object_.name);
      if (is_sibling) found_.constructors.push_back(each.ref.node);
      is_alike &= is_sibling;
    }
    if (!is_alike) Escape(read, "this may also be something else", /*is_call=*/true);
  }

  void AddPlace(NodeId value) {
    if (!seen_.insert(value).second) return;
    const NodeId user = tree_.Parent(tree_.WithParentheses(value));
    if (const NodeId call = Postfix(tree_, value, Kind::kCall); call != kNoNode) {
      found_.calls.push_back(call);
    } else if (tree_.Is(user, Kind::kReturn)) {
      Escape(value, "it is returned here, so not all its calls are seen");
    } else if (HolderOf(tree_, value) == kNoNode && !tree_.Is(user, Kind::kExpr) &&
               tree_[user].variant != Variant::kIs && tree_[user].variant != Variant::kIsNot) {
      Escape(value, "it is stored or passed on here, so not all its calls are seen");
    } else if (std::ranges::count(found_.constructors, value) == 0) {
      found_.mentions.push_back(value);
    }
  }

  RuleContext& context_;
  const Tree& tree_;
  Object object_{};
  bool has_object_ = false;
  std::set<NodeId> seen_;
  Instances found_;
};

bool IsConstant(const Tree& tree, NodeId id) {
  return std::ranges::all_of(tree.Subtree(id).ToVector(), [&](NodeId each) {
    const Kind kind = tree[each].kind;
    return kind == Kind::kConstant || kind == Kind::kTuple || kind == Kind::kList ||
           kind == Kind::kUnaryOp || kind == Kind::kGroup;
  });
}

bool Mentions(std::string_view text, std::string_view parameter) {
  const size_t at = text.find("$" + std::string(parameter));
  const size_t end = at + parameter.size() + 1;
  return at != text.npos && (end == text.size() || text[end] != '_');
}

// Whether the operand is evaluated exactly once, and may be so before the rest of its statement.
bool CanGoFirst(Values& values, NodeId operand) {
  const Tree& tree = values.tree();
  const NodeId statement = tree.StatementOf(operand);
  if (IsCompound(tree[statement].kind) || tree.Is(statement, Kind::kAssert)) return false;
  for (NodeId inner = operand; inner != statement; inner = tree.Parent(inner)) {
    const Kind kind = tree[tree.Parent(inner)].kind;
    if (kind == Kind::kIfExp || kind == Kind::kBoolOp || kind == Kind::kLambda ||
        IsComprehension(kind) || kind == Kind::kCompare)
      return false;
    for (NodeId earlier = tree.Previous(inner); earlier != kNoNode;
         earlier = tree.Previous(earlier)) {
      if (MayInterfere(values, earlier, operand) &&
          (values.EffectsOf(earlier) != 0 || !tree.Is(earlier, Kind::kAttribute)) &&
          tree[earlier].field != Field::kTarget)
        return false;
    }
  }
  return true;
}

// `name = value` before the value's statement. The name takes the value's place.
void GiveName(Editor& editor, NodeId value, const std::string& name) {
  const Tree& tree = editor.tree();
  RequireAttached(tree, value);
  const NodeId statement = tree.StatementOf(value);
  const NodeId assignment = python::ParseStatement(editor, name + " = _");
  python::Replace(editor, python::HoldPlace(editor, value), python::ParseExpression(editor, name));
  const NodeId holder = python::ParseExpression(editor, "(_)");
  editor.Swap(tree.First(holder), value);
  python::Replace(editor, tree.Last(assignment), python::TakeOutWhole(editor, value));
  python::InsertBefore(editor, statement, assignment);
}

class Regrouper {
 public:
  Regrouper(Site& site, const Instances& instances, const Regrouping& regrouping)
      : site_(site),
        tree_(site.tree()),
        values_(site.context.values()),
        instances_(instances),
        regrouping_(regrouping) {}

  bool Run() {
    for (const NodeId each : instances_.constructors) {
      const std::optional<BoundCall> bound = BoundCall::Bind(tree_, each, site_.now.signature);
      if (!bound || bound->is_unclear())
        return site_.Decline(each, "its arguments are not plain to see");
      made_.push_back(*bound);
    }
    std::vector<std::pair<BoundCall, std::string>> calls;
    std::string all;
    for (const NodeId each : instances_.calls) {
      const std::optional<BoundCall> bound =
          BoundCall::Bind(tree_, each, regrouping_.call_signature);
      if (!bound || bound->is_unclear())
        return site_.Decline(each, "this call's arguments are not plain to see");
      const std::optional<std::string> text = regrouping_.call(*bound);
      if (!text) return true;
      calls.emplace_back(*bound, *text);
      all += *text;
    }
    const bool is_direct =
        calls.size() == 1 && Callee(tree_, calls[0].first.node()) == made_[0].node();
    for (const std::string_view word : Split(site_.now.signature, ' ')) {
      const std::string parameter(word.substr(0, word.find('=')));
      if (Mentions(all, parameter) && !Carry(parameter, is_direct)) return true;
    }
    for (const auto& [bound, text] : calls) {
      if (!PlanCall(bound, text)) return true;
    }
    for (const BoundCall& bound : made_) {
      if (!PlanConstructor(bound, is_direct)) return true;
    }
    site_.edit = [steps = steps_](Editor& editor) {
      for (const auto& step : steps) step(editor);
    };
    return true;
  }

 private:
  // Makes a constructor's argument known at the calls: as it is, or through a new variable.
  bool Carry(const std::string& parameter, bool is_direct) {
    const NodeId first = made_[0].Value(parameter);
    const bool is_same = std::ranges::all_of(made_, [&](const BoundCall& each) {
      return each.Text(parameter) == made_[0].Text(parameter) &&
             (!each.Has(parameter) || IsConstant(tree_, each.Value(parameter)));
    });
    if (is_same || is_direct) {
      for (const NodeId later :
           is_same ? std::vector<NodeId>() : Arguments(tree_, instances_.calls[0]).ToVector()) {
        if (MayInterfere(values_, first, later))
          return !site_.Decline(first, "the fix would evaluate this later: give it a name first");
      }
      extras_[parameter] = made_[0].Text(parameter);
      return true;
    }
    const NodeId holder = HolderOf(tree_, made_[0].node());
    const bool is_stored =
        holder != kNoNode && std::ranges::all_of(instances_.calls, [&](NodeId call) {
          return Print(tree_, Callee(tree_, call)) == Print(tree_, holder);
        });
    if (!is_stored)
      return !site_.Decline(
          first, "its calls reach it under another name, where this argument is not at hand");
    Names& names = site_.place.names();
    std::string name = FreshName(names, std::string(tree_.Name(holder)) + "_" + parameter);
    if (tree_.Is(holder, Kind::kAttribute)) {
      const NodeId owner = ClassOf(tree_, names.FrameOf(holder));
      while (owner != kNoNode && values_.IsAttributeTaken(owner, name)) name += '_';
      name.insert(0, "self.");
    }
    for (const BoundCall& each : made_) {
      const NodeId value = each.Value(parameter);
      if (value == kNoNode || !CanGoFirst(values_, value))
        return !site_.Decline(each.node(),
                              "`" + parameter + "` cannot be stored for the calls here");
      steps_.emplace_back([value, name](Editor& editor) { GiveName(editor, value, name); });
    }
    extras_[parameter] = name;
    return true;
  }

  bool PlanCall(const BoundCall& bound, const std::string& text) {
    const CallTemplate now{std::string(regrouping_.call_signature), text, "", extras_};
    const std::string obstacle = now.Obstacle(values_, bound);
    // An input whose shape is needed too gets a name.
    const NodeId input = bound.Value("x");
    if (obstacle.find("twice") != obstacle.npos && !IsRepeatable(values_, input) &&
        CanGoFirst(values_, input) &&
        (!bound.Has("scale_factor") || IsRepeatable(values_, bound.Value("scale_factor")))) {
      steps_.emplace_back([input, name = FreshName(site_.place.names(), "unscaled")](
                              Editor& editor) { GiveName(editor, input, name); });
    } else if (!obstacle.empty()) {
      return !site_.Decline(bound.node(), obstacle);
    }
    steps_.emplace_back([now, place = site_.place, call = bound.node()](Editor& editor) {
      now.Apply(editor, place, call);
    });
    return true;
  }

  bool PlanConstructor(const BoundCall& bound, bool is_direct) {
    const NodeId node = bound.node();
    if (!regrouping_.constructor.empty()) {
      CallTemplate now{site_.now.signature, regrouping_.constructor};
      // Its class was renamed where it was stored.
      if (Callee(tree_, node) != site_.name && !site_.call)
        now.call.replace(0, now.call.find('('), "$$");
      if (site_.call) now.call = InPlace(site_, now.call);
      steps_.emplace_back(
          [now, place = site_.place, node](Editor& editor) { now.Apply(editor, place, node); });
    } else if (!is_direct) {
      const NodeId statement = tree_.Parent(node);
      const bool is_alone = std::ranges::all_of(instances_.calls, [&](NodeId call) {
        return Print(tree_, Callee(tree_, call)) == Print(tree_, tree_.First(statement));
      });
      if (!tree_.Is(statement, Kind::kAssign) || !is_alone || !instances_.mentions.empty())
        return !site_.Decline(node, "it has to go, and more than its calls depend on it");
      steps_.emplace_back(
          [statement](Editor& editor) { python::RemoveStatement(editor, statement); });
    }
    return true;
  }

  Site& site_;
  const Tree& tree_;
  Values& values_;
  const Instances& instances_;
  const Regrouping& regrouping_;
  std::vector<BoundCall> made_;
  std::map<std::string, std::string> extras_;
  std::vector<std::function<void(Editor&)>> steps_;
};

}  // namespace

std::string FreshName(Names& names, std::string name) {
  while (!names.Occurrences(name).empty()) name += '_';
  return name;
}

Instances Follow(RuleContext& context, NodeId made) { return Sorter(context, made).Run(); }

bool Regroup(Site& site, const Instances& instances, const Regrouping& regrouping) {
  site.is_covered = site.call && instances.constructors[0] != site.call->node();
  if (instances.escapes.empty()) return Regrouper(site, instances, regrouping).Run();
  site.is_covered = false;
  std::ranges::copy(instances.escapes, std::back_inserter(site.obstacles));
  return true;
}

}  // namespace irtool::upgrade
