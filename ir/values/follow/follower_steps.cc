// From an expression that has the value to what its parent does with it.
#include <algorithm>

#include "ir/flow/signature.h"
#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "ir/values/classes.h"
#include "ir/values/effects.h"
#include "ir/values/follow/follower.h"
#include "ir/values/infer/calls.h"
#include "ir/values/semantics.h"

namespace irtool {

using operators::Form;

namespace {

// The target that gets each item of an iterable, also through `zip` and `enumerate`; or kNoNode.
NodeId TargetOfItems(Names& names, NodeId iterable);

// Likewise for one part of each item, if a loop unpacks them.
NodeId TargetOfParts(Names& names, NodeId iterable, size_t position) {
  const Tree& tree = names.tree();
  const NodeId target = tree.Unwrap(TargetOfItems(names, iterable));
  if (!tree.Is(target, Kind::kTuple) || HasStarred(tree, target)) return kNoNode;
  const std::vector<NodeId> parts = tree.Children(target).ToVector();
  return position < parts.size() ? parts[position] : kNoNode;
}

NodeId TargetOfItems(Names& names, NodeId iterable) {
  const Tree& tree = names.tree();
  const NodeId user = tree.Parent(iterable);
  if (tree[iterable].field == Field::kIter) return tree.First(user);
  const NodeId callee = tree.Is(user, Kind::kCall) ? tree.First(user) : kNoNode;
  if (!tree.Is(callee, Kind::kName) || names.VariableOf(callee) != nullptr ||
      HasStarred(tree, user))
    return kNoNode;
  const std::vector<NodeId> given = Arguments(tree, user).ToVector();
  const auto position = static_cast<size_t>(std::ranges::find(given, iterable) - given.begin());
  if (tree.Name(callee) == "zip") return TargetOfParts(names, user, position);
  return tree.Name(callee) == "enumerate" && position == 0 ? TargetOfParts(names, user, 1)
                                                           : kNoNode;
}

}  // namespace

bool Follower::PassesOn(const Operator& row) const {
  if (row.gives == Gives::kInput || sharing_ < Sharing::kTensor) return row.gives == Gives::kInput;
  return sharing_ == Sharing::kMemory ? row.MayShareMemory() : row.Has(Trait::kSame);
}

// Code that is not followed may hand a tensor back.
void Follower::Lose(const Holder& place, Ref call) {
  Note(How::kEscape, place.ref);
  if (sharing_ >= Sharing::kTensor) Go(call, 0);
}

void Follower::VisitExpression(const Holder& place) {
  const Tree& tree = place.ref.tree();
  const Node& node = tree[place.ref.node];
  const Ref parent = place.ref.At(node.parent);
  const int depth = place.depth;
  // The items of a tensor are views of it.
  const int item_depth = depth == 0 && sharing_ == Sharing::kMemory ? 0 : depth - 1;
  if (node.kind == Kind::kName || node.kind == Kind::kAttribute) Note(How::kRead, place.ref);
  if (node.field == Field::kTest || node.field == Field::kAnnotation)
    return Note(How::kOperand, place.ref);
  if (node.field == Field::kDecorator)
    return Note(depth == 0 ? How::kCalled : How::kEscape, place.ref);
  if (node.field == Field::kIter) {
    if (depth == 0) Note(How::kOperand, place.ref);
    return Store(place.ref.At(tree.First(parent.node)), item_depth);
  }
  const Ref frame = place.ref.At(place.ref.module->names().FrameOf(place.ref.node));
  switch (tree[parent.node].kind) {
    case Kind::kNamedExpr:
      Store(parent.At(tree.First(parent.node)), depth, place.position);
      [[fallthrough]];
    case Kind::kGroup:
    case Kind::kIfExp:
    case Kind::kBoolOp:
      return Go(parent, depth, place.position);
    case Kind::kAssign:
    case Kind::kAnnAssign:
      for (const NodeId target : tree.Children(parent.node)) {
        if (tree[target].field == Field::kTarget) Store(parent.At(target), depth, place.position);
      }
      return;
    case Kind::kAugAssign:
      if (node.field != Field::kTarget) {
        return depth > 0 ? GoInto(parent.At(tree.First(parent.node)), place, depth - 1)
                         : Note(How::kOperand, place.ref);
      }
      if (depth == 0) Note(How::kWritten, place.ref);
      return Store(place.ref, depth);
    case Kind::kParameter:
      return Store(parent, depth, place.position);
    case Kind::kTuple:
      if (!HasStarred(tree, parent.node)) {
        int position = 0;
        for (NodeId id = tree.Previous(place.ref.node); id != kNoNode; id = tree.Previous(id))
          ++position;
        return Go(parent, depth + 1, position);
      }
      [[fallthrough]];
    case Kind::kList:
    case Kind::kSet:
    case Kind::kListComp:
    case Kind::kSetComp:
    case Kind::kGeneratorExp:
      return Go(parent, depth + 1);
    case Kind::kDict:
    case Kind::kDictComp:
      if (node.field == Field::kKey) return Note(How::kHandedOver, place.ref);
      return Go(parent, depth + (tree[tree.Previous(place.ref.node)].field == Field::kKey ? 1 : 0));
    case Kind::kStarred:
      if (depth == 0) Note(How::kOperand, place.ref);
      return Go(parent, item_depth);
    case Kind::kKeyword:
      return Go(parent, tree.Name(parent.node).empty() ? depth - 1 : depth,
                tree.Name(parent.node).empty() ? std::nullopt : place.position);
    case Kind::kSubscript:
      return tree.First(parent.node) == place.ref.node ? VisitItem(place, parent)
                                                       : Note(How::kOperand, place.ref);
    case Kind::kAttribute:
      return depth == 0 ? VisitAttribute(place, parent) : VisitContainerAttribute(place, parent);
    case Kind::kCall:
      if (tree.First(parent.node) != place.ref.node)
        return VisitArgument(place, parent, place.ref.node);
      return Note(depth == 0 ? How::kCalled : How::kCalledInTurn, parent);
    case Kind::kClassDef:
      return Note(node.kind == Kind::kKeyword || depth > 0 ? How::kEscape : How::kBase, parent);
    case Kind::kReturn:
    case Kind::kYieldFrom:
      return GoToCalls(frame, place, depth);
    case Kind::kYield:
      return GoToCalls(frame, place, depth + 1);
    case Kind::kLambda:
      return GoToCalls(parent, place, depth);
    case Kind::kBinOp:
      // Adding or repeating sequences keeps their items.
      return depth > 0 ? Go(parent, depth) : Note(How::kOperand, place.ref);
    case Kind::kUnaryOp:
      if (tree[parent.node].variant == Variant::kUAdd) Go(parent, depth);
      [[fallthrough]];
    case Kind::kCompare:
    case Kind::kSlice:
    case Kind::kInterpolation:
    case Kind::kAssert:
      return Note(How::kOperand, place.ref);
    case Kind::kExpr:
    case Kind::kDelete:
      return;
    default:
      return Note(How::kEscape, place.ref);
  }
}

void Follower::VisitItem(const Holder& place, Ref subscript) {
  const Tree& tree = subscript.tree();
  const NodeId index = tree.Unwrap(tree.Last(subscript.node));
  if (tree[subscript.node].variant != Variant::kPlain) {
    if (place.depth == 0) Note(How::kWritten, subscript);
    if (place.depth == 0 || !tree.Is(tree.Parent(subscript.node), Kind::kAugAssign)) return;
  }
  if (place.depth == 0) {
    Note(How::kOperand, place.ref);
    // A library's "tensor" may be a tuple, but not with a slice or several indices.
    const bool is_new = tree.Is(index, Kind::kTuple) || tree.Is(index, Kind::kSlice);
    if (sharing_ == Sharing::kMemory ||
        (sharing_ == Sharing::kTensor && !is_new &&
         evaluator_.Of(place.ref).MayBe(sort::kTensor | sort::kUnknown)))
      Go(subscript, 0);
    return;
  }
  const std::optional<int> taken = IntegerLiteral(tree, index);
  if (!place.position || !(taken >= 0) || taken == place.position)
    Go(subscript, place.depth - (tree.Is(index, Kind::kSlice) ? 0 : 1));
}

void Follower::VisitAttribute(const Holder& place, Ref attribute) {
  const Tree& tree = attribute.tree();
  const std::string_view name = tree.Name(attribute.node);
  Note(How::kAttribute, attribute);
  if (tree[attribute.node].variant != Variant::kPlain) return;
  const Ref call = attribute.At(Postfix(tree, attribute.node, Kind::kCall));
  if (name == "__call__" || name == "__wrapped__" || name == "__func__") Go(attribute, 0);
  if (sharing_ < Sharing::kTensor) {
    if (operators::Member(Framework::kNone, Form::kLayerMethod, name).gives == Gives::kSelf)
      Go(call, 0);
    return;
  }
  if (!evaluator_.Of(place.ref).MayBe(sort::kTyped | sort::kUnknown | sort::kTorchOther)) return;
  const Operator row = operators::Member(
      Framework::kNone, call.node != kNoNode ? Form::kMethod : Form::kAttribute, name);
  if (row.Has(Trait::kWrites)) Note(How::kWritten, call);
  // A method that is kept for later may be any.
  if (call.node == kNoNode &&
      operators::Member(Framework::kNone, Form::kMethod, name).Has(Trait::kWrites))
    Note(How::kEscape, place.ref);
  if (PassesOn(row) && (call.node != kNoNode || operators::IsListed(row)))
    Go(call.node != kNoNode ? call : attribute, 0);
}

void Follower::VisitContainerAttribute(const Holder& place, Ref attribute) {
  const Tree& tree = attribute.tree();
  const std::string_view name = tree.Name(attribute.node);
  const Ref call = attribute.At(Postfix(tree, attribute.node, Kind::kCall));
  const Operator row = operators::Member(Framework::kNone, Form::kLayerMethod, name);
  if (Words{"get pop setdefault popleft"}.Contains(name) && call.node != kNoNode)
    return Go(call, place.depth - 1);
  if (name == "items" && call.node != kNoNode) {
    const NodeId target = TargetOfParts(call.module->names(), call.node, 1);
    return target != kNoNode ? Store(call.At(target), place.depth - 1) : Go(call, place.depth + 1);
  }
  if ((name == "copy" || name == "values" || row.gives == Gives::kSelf) && call.node != kNoNode)
    return Go(call, place.depth);
  const bool is_harmless =
      Words{
          "append appendleft add insert extend update clear remove reverse sort index count keys "
          "add_module "
          "insert_child_to_cell"}
          .Contains(name) ||
      (operators::IsListed(row) && row.gives != Gives::kChildren) || library::IsMetadata(name);
  if (!is_harmless && tree[attribute.node].variant == Variant::kPlain)
    Note(How::kEscape, place.ref);
}

void Follower::VisitArgument(const Holder& place, Ref call, NodeId argument) {
  const Tree& tree = call.tree();
  const NodeId function = Callee(tree, call.node);
  Sorts handled = 0;
  if (tree.Is(function, Kind::kAttribute)) {
    const Value& receiver = evaluator_.Of(call.At(tree.First(function)));
    if (receiver.MayBe(~(sort::kObject | sort::kNone))) {
      VisitMethodArgument(receiver, place, call, argument);
      handled = ~sort::kObject;
    }
  }
  const Value& callee = evaluator_.Of(call.At(function));
  if (callee.MayBe(~(sort::kObject | sort::kNone | sort::kLayers | sort::kDtype | handled)))
    Lose(place, call);
  std::vector<Object> callees = callee.objects;
  // Any layer of a sequence may get it, and may hand it on.
  for (Value layers = callee.Only(sort::kLayers); layers.sorts != 0;) {
    const Value items = layers.Item();
    if (items.MayBe(~(sort::kObject | sort::kLayers))) Lose(place, call);
    callees.insert(callees.end(), items.objects.begin(), items.objects.end());
    layers = items.Only(sort::kLayers);
  }
  const bool is_sequence = callee.MayBe(sort::kLayers);
  const bool makes_new = is_sequence && !callee.objects.empty() &&
                         std::ranges::all_of(callee.objects, [&](const Object& each) {
                           return evaluate::AlwaysComputes(evaluator_, each, /*must_be_new=*/true);
                         });
  if (is_sequence && !makes_new) Go(call, place.depth, place.position);
  for (const Object& each : callees) {
    if (each.role <= Object::Role::kOperator) {
      if (!makes_new || evaluate::IsAskedToWrite(each, call))
        VisitLibraryArgument(each, place, call, argument);
      continue;
    }
    const std::vector<Object> functions = evaluate::FunctionsOf(evaluator_, each);
    if (functions.empty() && evaluator_.solver().HasSettled()) Lose(place, call);
    for (const Object& run : functions) VisitParameters(run, place, call, argument);
  }
}

void Follower::VisitParameters(const Object& function, const Holder& place, Ref call,
                               NodeId argument) {
  const Signature signature =
      Signature::Of(function.ref.tree(), function.ref.node, function.is_bound);
  for (const Signature::Placement& placement : signature.Place(call.tree(), call.node)) {
    for (const size_t index :
         placement.argument == argument ? placement.parameters : std::vector<size_t>()) {
      const bool is_gathered = signature.parameters[index].kind >= Variant::kStar;
      Store(function.ref.At(signature.parameters[index].node), place.depth + (is_gathered ? 1 : 0),
            is_gathered ? std::nullopt : place.position);
    }
  }
}

// Of a receiver that is no object.
void Follower::VisitMethodArgument(const Value& receiver, const Holder& place, Ref call,
                                   NodeId argument) {
  const Tree& tree = call.tree();
  const std::string_view name = tree.Name(Callee(tree, call.node));
  if (receiver.MayBe(sort::kContainer)) {
    const bool is_many =
        (name == "extend" || name == "update") && (!tree.Is(argument, Kind::kKeyword));
    if (is_many || Words{"append appendleft add insert update setdefault add_module "
                         "insert_child_to_cell __setitem__"}
                       .Contains(name))
      GoInto(call.At(Receiver(tree, call.node)), place, place.depth - (is_many ? 1 : 0));
    if (Words{"get pop setdefault"}.Contains(name)) Go(call, place.depth, place.position);
    if (name == "sort") Note(How::kHandedOver, place.ref);
  }
  // The methods of tensors only look at their arguments, whatever the receiver is taken for.
  const Operator row = operators::Member(Framework::kNone, Form::kMethod, name);
  const bool is_of_tensor =
      operators::IsListed(row) &&
      receiver.Is(sort::kTyped | sort::kGuessed | sort::kTorchOther | sort::kNone) &&
      name != "register_hook";
  const bool is_plain = is_of_tensor || !receiver.MayBe(sort::kAnyOwn | sort::kForeign);
  if (!is_plain) return Lose(place, call);
  const bool may_call = name == "register_hook" || receiver.MayBe(sort::kHandle | sort::kArray);
  Note(receiver.MayBe(sort::kLayers) && name == "apply"
           ? How::kHandedOver
           : (may_call ? How::kGivenData : How::kOperand),
       place.ref);
  if (tree.Name(argument) == "out" && tree.Is(argument, Kind::kKeyword) && place.depth == 0)
    Note(How::kWritten, call);
}

void Follower::VisitLibraryArgument(const Object& callee, const Holder& place, Ref call,
                                    NodeId argument) {
  const Tree& tree = call.tree();
  const std::string_view package = library::Package(callee.name);
  if (Words{"builtins copy"}.Contains(package) || callee.name == "collections.OrderedDict")
    return VisitBuiltinArgument(library::LastPart(callee.name), place, call, argument);
  const Operator& row = operators::Named(callee.name);
  const bool is_made =
      callee.role == Object::Role::kLibraryName && library::MakesOperators(callee.name);
  if (row.gives == Gives::kLayers) return is_made ? Go(call, std::max(place.depth, 1)) : void();
  if (callee.name == "functools.wraps") return Note(How::kOperand, place.ref);
  const bool is_known =
      library::IsKnownPackage(package) ||
      (library::IsStandardModule(package) &&
       !Words{"heapq bisect operator functools threading multiprocessing queue"}.Contains(package));
  const bool may_hand_back = !operators::IsListed(row) && package != "mindspore" &&
                             UnlistedResult(callee.name).MayBe(sort::kLost) &&
                             !tree.Is(tree.Parent(call.node), Kind::kExpr);
  if (!is_known || may_hand_back) return Lose(place, call);
  const bool has_own_data =
      callee.name.starts_with("mindspore.dataset.") || library::IsArrayPackage(package);
  Note(row.Has(Trait::kUnseen) || is_made ? (has_own_data ? How::kGivenData : How::kHandedOver)
                                          : How::kOperand,
       place.ref);
  if (tree.Is(argument, Kind::kKeyword) && tree.Name(argument) == "out" && place.depth == 0)
    Note(How::kWritten, call);
  // A function takes its input first, or after a formula. The others are dtypes and axes.
  const NodeId first = tree.Next(tree.First(call.node));
  const bool is_input = first == argument || tree.Is(argument, Kind::kKeyword) ||
                        IsLiteral(tree, first, Variant::kStr);
  if (!is_input || is_made) return;
  if (place.depth == 0 && (row.Has(Trait::kWrites) || evaluate::IsAskedToWrite(callee, call))) {
    Note(How::kWritten, call);
    Go(call, 0);
  }
  if (!PassesOn(row)) return;
  // `concat` may return its only tensor.
  row.gives == Gives::kInput ? Go(call, place.depth, place.position) : Go(call, 0);
}

void Follower::VisitBuiltinArgument(std::string_view name, const Holder& place, Ref call,
                                    NodeId argument) {
  const Tree& tree = call.tree();
  const bool is_first = tree.Next(tree.First(call.node)) == argument;
  const bool is_keyword = tree.Is(argument, Kind::kKeyword);
  const int item_depth = place.depth == 0 && sharing_ == Sharing::kMemory ? 0 : place.depth - 1;
  Note(How::kOperand, place.ref);
  if (name == "type" && !is_first)
    return uses_.push_back({How::kUnread, place.ref, "a class that `type` makes"});
  if (Words{"isinstance issubclass len print id type hasattr callable str repr int float bool "
            "range abs round any all "
            "format super vars delattr"}
          .Contains(name) ||
      (is_first && (name == "getattr" || name == "setattr")))
    return;
  if (name == "copy" || (name == "deepcopy" && sharing_ < Sharing::kTensor) || name == "getattr")
    return Go(call, place.depth, place.position);
  if (name == "deepcopy") return;
  if (name == "dict" || name == "OrderedDict") {
    // It may be given pairs.
    if (!is_keyword && place.depth > 1) Go(call, place.depth - 1);
    return Go(call, place.depth + (is_keyword ? 1 : 0));
  }
  if (const auto stored = StringLiteral(tree, tree.Previous(argument)); name == "setattr" && stored)
    return VisitStore(call.At(tree.Next(tree.First(call.node))), *stored, place);
  if (is_keyword) return Note(How::kEscape, place.ref);
  if (const NodeId target = TargetOfItems(call.module->names(), argument); target != kNoNode)
    return Store(call.At(target), item_depth);
  if (Words{"list tuple set sorted reversed iter enumerate zip"}.Contains(name))
    return item_depth >= 0 ? Go(call, item_depth + (name == "enumerate" || name == "zip" ? 2 : 1))
                           : void();
  if (!Words{"next max min sum"}.Contains(name)) return Note(How::kEscape, place.ref);
  const bool is_iterated = name == "next" ? is_first : is_first && argument == tree.Last(call.node);
  if (name != "sum" || place.depth > 1 || !is_first)
    Go(call, is_iterated || (name == "sum" && is_first) ? item_depth : place.depth);
}

}  // namespace irtool
