#include "rewrite/passes/upgrade/instances.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/tree/printer.h"
#include "ir/values/library.h"
#include "rewrite/passes/upgrade/other_files.h"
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

class Follower {
 public:
  Follower(RuleContext& context, NodeId made, bool reads_other_files)
      : reads_other_files_(reads_other_files),
        context_(context),
        tree_(context.tree()),
        names_(context.module().names()) {
    const Value value = context.values().Of(made);
    if (value.objects.size() == 1) object_ = value.objects[0];
    found_.constructors = {made};
  }

  Instances Run() {
    for (size_t i = 0; i < found_.constructors.size(); ++i) Visit(found_.constructors[i]);
    const auto by_place = [&](NodeId id) { return tree_.Anchor(id).begin; };
    std::ranges::stable_sort(found_.constructors, {}, by_place);
    return std::move(found_);
  }

 private:
  void Escape(NodeId where, std::string how) { found_.escapes.push_back({where, std::move(how)}); }

  void Visit(NodeId value) {
    if (!seen_.insert(value).second) return;
    const NodeId user = tree_.Parent(tree_.WithParentheses(value));
    const NodeId holder = HolderOf(tree_, value);
    if (const NodeId call = Postfix(tree_, value, Kind::kCall); call != kNoNode) {
      found_.calls.push_back(call);
    } else if (holder != kNoNode) {
      tree_.Is(holder, Kind::kName) ? VisitVariable(holder) : VisitAttribute(holder);
    } else if (tree_.Is(user, Kind::kReturn)) {
      Escape(value, "it is returned here, so not all its calls are seen");
    } else if (!tree_.Is(user, Kind::kExpr) && tree_[user].variant != Variant::kIs &&
               tree_[user].variant != Variant::kIsNot) {
      Escape(value, "it is stored or passed on here, so not all its calls are seen");
    }
  }

  void VisitVariable(NodeId holder) {
    const Variable& variable = *names_.VariableOf(holder);
    if (tree_.Is(variable.scope, Kind::kClassDef))
      return Escape(holder, "it is an attribute of the class");
    for (const NodeId read : variable.reads) VisitRead(read);
    if (variable.scope != tree_.root() || !reads_other_files_) return;
    if (const auto other = ImporterOf(context_, tree_.Name(holder)))
      Escape(holder, *other + " may import it");
  }

  void VisitAttribute(NodeId holder) {
    for (const NodeId id : names_.Occurrences(tree_.Name(holder))) {
      if (!tree_.Is(id, Kind::kAttribute) || tree_[id].variant != Variant::kPlain) continue;
      const bool is_vague =
          tree_.Name(tree_.First(id)) != "self" &&
          context_.values().Of(tree_.First(id)).MayBe(sort::kUnknown | sort::kCell);
      is_vague ? Escape(id, "this may be it too, and the owner's class is not known")
               : VisitRead(id);
    }
    const NodeId owner = ClassOf(tree_, names_.FrameOf(holder));
    if (owner == kNoNode) return Escape(holder, "its owner's class is not known");
    if (!reads_other_files_) return;
    if (const auto other = ReaderOf(context_, owner, tree_.Name(holder)))
      Escape(holder, *other + " uses it too");
  }

  void VisitRead(NodeId read) {
    const Value value = context_.values().Of(read).Without(sort::kNone);
    const auto is_followed = [&](const Object& each) {
      return each == object_ || (each.ref.module == &context_.module() &&
                                 std::ranges::count(found_.constructors, each.ref.node) > 0);
    };
    if (std::ranges::none_of(value.objects, is_followed)) return;
    bool is_alike = value.Is(sort::kObject);
    for (const Object& each : value.objects) {
      if (is_followed(each)) continue;
      const bool is_sibling = each.role == object_.role && each.ref.module == &context_.module() &&
                              library::Canonical(each.name) == library::Canonical(object_.name);
      if (is_sibling) found_.constructors.push_back(each.ref.node);
      is_alike &= is_sibling;
    }
    if (!is_alike && !seen_.contains(read)) Escape(read, "this may also be something else");
    Visit(read);
  }

  bool reads_other_files_;
  RuleContext& context_;
  const Tree& tree_;
  Names& names_;
  Object object_{};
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

// Whether the operand is evaluated exactly once, before any call of its statement has run.
bool CanGoFirst(const Tree& tree, NodeId operand) {
  const NodeId statement = tree.StatementOf(operand);
  if (IsCompound(tree[statement].kind) || tree.Is(statement, Kind::kAssert)) return false;
  for (NodeId inner = operand; inner != statement; inner = tree.Parent(inner)) {
    const Kind kind = tree[tree.Parent(inner)].kind;
    if (kind == Kind::kIfExp || kind == Kind::kBoolOp || kind == Kind::kLambda ||
        IsComprehension(kind) || kind == Kind::kCompare)
      return false;
    for (NodeId earlier = tree.Previous(inner); earlier != kNoNode;
         earlier = tree.Previous(earlier)) {
      // Making one of the library's operators has no effect.
      const bool makes_operator = tree.Is(earlier, Kind::kCall) &&
                                  tree.Next(tree.First(earlier)) == kNoNode &&
                                  library::IsClassName(tree.Name(Callee(tree, earlier)));
      if (!IsRepeatable(tree, earlier) && !makes_operator) return false;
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

std::string FreshName(Names& names, std::string name) {
  while (!names.Occurrences(name).empty()) name += '_';
  return name;
}

class Regrouper {
 public:
  Regrouper(Site& site, const Instances& instances, const Regrouping& regrouping)
      : site_(site), tree_(site.tree()), instances_(instances), regrouping_(regrouping) {}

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
        if (MayInterfere(tree_, first, later) && !IsRepeatable(tree_, first))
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
    const std::string name =
        (tree_.Is(holder, Kind::kAttribute) ? "self." : "") +
        FreshName(*site_.place.names, std::string(tree_.Name(holder)) + "_" + parameter);
    for (const BoundCall& each : made_) {
      const NodeId value = each.Value(parameter);
      if (value == kNoNode || !CanGoFirst(tree_, value))
        return !site_.Decline(each.node(),
                              "`" + parameter + "` cannot be stored for the calls here");
      steps_.emplace_back([value, name](Editor& editor) { GiveName(editor, value, name); });
    }
    extras_[parameter] = name;
    return true;
  }

  bool PlanCall(const BoundCall& bound, const std::string& text) {
    const CallTemplate now{std::string(regrouping_.call_signature), text, "", extras_};
    const std::string obstacle = now.Obstacle(tree_, bound);
    // An input whose shape is needed too gets a name.
    const NodeId input = bound.Value("x");
    if (obstacle.find("twice") != obstacle.npos && !IsRepeatable(tree_, input) &&
        CanGoFirst(tree_, input) &&
        (!bound.Has("scale_factor") || IsRepeatable(tree_, bound.Value("scale_factor")))) {
      steps_.emplace_back([input, name = FreshName(*site_.place.names, "unscaled")](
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
      if (!tree_.Is(statement, Kind::kAssign) || !is_alone)
        return !site_.Decline(node, "it has to go, and more than its calls depend on it");
      steps_.emplace_back(
          [statement](Editor& editor) { python::RemoveStatement(editor, statement); });
    }
    return true;
  }

  Site& site_;
  const Tree& tree_;
  const Instances& instances_;
  const Regrouping& regrouping_;
  std::vector<BoundCall> made_;
  std::map<std::string, std::string> extras_;
  std::vector<std::function<void(Editor&)>> steps_;
};

}  // namespace

Instances Follow(RuleContext& context, NodeId made, bool reads_other_files) {
  return Follower(context, made, reads_other_files).Run();
}

bool Regroup(Site& site, const Instances& instances, const Regrouping& regrouping) {
  site.is_covered = site.call && instances.constructors[0] != site.call->node();
  if (instances.escapes.empty()) return Regrouper(site, instances, regrouping).Run();
  site.is_covered = false;
  std::ranges::copy(instances.escapes, std::back_inserter(site.obstacles));
  return true;
}

}  // namespace irtool::upgrade
