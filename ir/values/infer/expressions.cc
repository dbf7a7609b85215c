#include "ir/values/infer/expressions.h"

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"
#include "ir/values/infer/calls.h"
#include "ir/values/infer/imports.h"
#include "ir/values/infer/variables.h"
#include "ir/values/semantics.h"

namespace irtool::evaluate {
namespace {

using namespace sort;
using operators::Form;

Sorts SortOfLiteral(Variant variant) {
  // clang-format off
  switch (variant) {
    case Variant::kInt: return kInt;
    case Variant::kFloat: return kFloat;
    case Variant::kTrue: case Variant::kFalse: return kBool;
    case Variant::kNone: return kNone;
    case Variant::kStr: case Variant::kBytes: return kStr;
    default: return kForeign;
  }
  // clang-format on
}

// The ranks after indexing with numbers, slices, `...` and None alone.
uint16_t RanksAfterIndex(const Tree& tree, NodeId index, uint16_t ranks) {
  int change = 0;
  const bool is_several = tree.Is(index, Kind::kTuple);
  for (const NodeId each : is_several ? tree.Children(index).ToVector() : std::vector{index}) {
    if (IntegerLiteral(tree, each)) {
      --change;
    } else if (IsLiteral(tree, each, Variant::kNone)) {
      ++change;
    } else if (!tree.Is(each, Kind::kSlice) && !IsLiteral(tree, each, Variant::kEllipsis)) {
      return TensorType::kAnyRank;
    }
  }
  if (!std::has_single_bit(ranks) || std::countr_zero(ranks) + change < 0)
    return TensorType::kAnyRank;
  const int rank = std::countr_zero(ranks) + change;
  return TensorType::Only(static_cast<size_t>(rank));
}

Value Display(Evaluator& evaluator, Ref ref) {
  const Tree& tree = ref.tree();
  const Kind kind = tree[ref.node].kind;
  std::vector<Value> items;
  for (const NodeId child : tree.Children(ref.node)) {
    if (tree[child].field == Field::kKey) continue;
    const bool is_unpacked = kind == Kind::kDict && tree[tree.Previous(child)].field != Field::kKey;
    items.push_back(is_unpacked ? evaluator.Of(ref.At(child)).Item() : evaluator.Of(ref.At(child)));
  }
  if (kind == Kind::kTuple && !HasStarred(tree, ref.node)) return Value::Tuple(std::move(items));
  Value any;
  for (const Value& item : items) any.Join(item);
  return Value::Container(kind == Kind::kTuple ? kTuple : (kind == Kind::kDict ? kDict : kList),
                          std::move(any));
}

Value Subscript(Evaluator& evaluator, Ref ref) {
  const Tree& tree = ref.tree();
  const NodeId index = tree.Unwrap(tree.Last(ref.node));
  const Value& container = evaluator.Of(ref.At(tree.First(ref.node)));
  if (IsLiteral(tree, index, Variant::kStr)) {
    // No tensor takes a string.
    Value item = container.Without(kAnyTensor | kTorchTensor | kGuessed).Item();
    return item.Join({container.MayBe(kGuessed | kAnyTensor) ? kLost : 0});
  }
  const Sorts sliceable =
      tree.Is(index, Kind::kSlice) ? container.sorts & (kSequence | kLayers) : 0;
  Value item = sliceable == 0
                   ? container.Item(IntegerLiteral(tree, index))
                   : container.Without(sliceable | (container.MayBe(kLayers) ? kObject : 0)).Item();
  if (container.Is(kTyped)) item.type.ranks = RanksAfterIndex(tree, index, container.type.ranks);
  if (item.MayBe(kTorchTensor) && tree.Is(index, Kind::kSlice))
    item.type.follows_transposed = container.type.follows_transposed;
  if (sliceable != 0) item.Join(Value::Container(sliceable, container.Only(sliceable).Item()));
  return item;
}

Value Expression(Evaluator& evaluator, Ref ref) {
  const Tree& tree = ref.tree();
  const Node& node = tree[ref.node];
  const Ref first = ref.At(node.first);
  const Ref last = ref.At(tree.Last(ref.node));
  switch (node.kind) {
    case Kind::kName:
      return Read(evaluator, ref);
    case Kind::kConstant:
      return {SortOfLiteral(node.variant)};
    case Kind::kJoinedStr:
      return {kStr};
    case Kind::kGroup:
    case Kind::kKeyword:
    case Kind::kNamedExpr:
      return evaluator.Of(last);
    case Kind::kStarred:
      return evaluator.Of(first).Element();
    case Kind::kIfExp:
      return Value(evaluator.Of(first)).Join(evaluator.Of(last));
    case Kind::kBoolOp: {
      Value any;
      for (const NodeId operand : tree.Children(ref.node)) {
        const bool skips_none = node.variant == Variant::kOr && operand != last.node;
        any.Join(evaluator.Of(ref.At(operand)).Without(skips_none ? kNone : 0));
      }
      return any;
    }
    case Kind::kUnaryOp: {
      if (node.variant == Variant::kNot) return {kBool};
      const Value& operand = evaluator.Of(first);
      Value result = Combine(operand.Without(kContainer), Variant::kSub, {kInt});
      if (result.MayBe(kTyped)) result.type = operand.type;
      return result;
    }
    case Kind::kCompare:
      if (tree.Next(first.node) != last.node) return {kForeign};
      if (node.variant >= Variant::kIs) return {kBool};
      [[fallthrough]];
    case Kind::kBinOp: {
      const Value& left = evaluator.Of(first);
      return Combine(
          left, node.variant,
          !evaluator.finds_types() && left.is_tensor() ? Value{kInt} : evaluator.Of(last));
    }
    case Kind::kTuple:
    case Kind::kList:
    case Kind::kSet:
    case Kind::kDict:
      return Display(evaluator, ref);
    case Kind::kListComp:
    case Kind::kSetComp:
    case Kind::kGeneratorExp:
      return Value::Container(kList, evaluator.Of(first));
    case Kind::kDictComp:
      return Value::Container(kDict, evaluator.Of(ref.At(tree.Next(first.node))));
    case Kind::kSubscript:
      return Subscript(evaluator, ref);
    case Kind::kAttribute:
      return Attribute(evaluator, evaluator.Of(first), tree.Name(ref.node), ref);
    case Kind::kCall:
      return Call(evaluator, ref);
    case Kind::kLambda:
      return Value::Of({Object::Role::kFunction, {}, ref});
    default:
      return {kLost};
  }
}

}  // namespace

// What has no origin yet is made here. A container that is holds all that any code adds to it.
Value Made(Evaluator& evaluator, Ref ref) {
  Value value = Expression(evaluator, ref);
  if (!value.MayBe(~kNone) || (value.origin.module != nullptr && value.has_one_origin))
    return value;
  const Kind kind = ref.tree()[ref.node].kind;
  const bool only_passes_on = kind == Kind::kName || kind == Kind::kGroup || kind == Kind::kKeyword;
  if (value.origin.module == nullptr) value.origin = ref;
  const Sorts changing = value.sorts & (kList | kDict | kLayers);
  if (changing != 0 && !only_passes_on) {
    Value added = Value::Container(changing, evaluator.Ask(About::kAdded, ref));
    added.origin = value.origin;
    value.Join(added);
  }
  return value;
}

Value AddedTo(Evaluator& evaluator, Ref container) {
  Value added;
  for (const Use& use : evaluator.UsesOf(container, Sharing::kObject)) {
    const Tree& tree = use.ref.tree();
    const NodeId id = use.ref.node;
    if (use.how >= Use::How::kEscape) {
      added.Join({kLost});
    } else if (use.how == Use::How::kWritten && tree.Is(id, Kind::kSubscript)) {
      const Value& stored = evaluator.Ask(About::kTarget, use.ref);
      added.Join(tree.Is(tree.Last(id), Kind::kSlice) ? stored.Element() : stored);
    } else if (use.how == Use::How::kWritten && tree.Is(tree.Parent(id), Kind::kAugAssign)) {
      added.Join(evaluator.Of(use.ref.At(tree.Next(id))).Item());
    } else if (use.how == Use::How::kAttribute && tree[id].variant == Variant::kStore) {
      added.Join(evaluator.Ask(About::kTarget, use.ref));
    } else if (use.how == Use::How::kAttribute &&
               Words{"append appendleft add insert extend update setdefault add_module __setitem__ "
                     "insert_child_to_cell"}
                   .Contains(tree.Name(id))) {
      const NodeId call = Postfix(tree, id, Kind::kCall);
      if (call == kNoNode) added.Join({kLost});
      const bool takes_many = tree.Name(id) == "extend" || tree.Name(id) == "update";
      for (const NodeId argument : Arguments(tree, call)) {
        if (!takes_many && argument != tree.Last(call)) continue;
        const Value& given = evaluator.Of(use.ref.At(argument));
        const bool is_item =
            !takes_many || (tree.Is(argument, Kind::kKeyword) && !IsUnpacking(tree, argument));
        const bool has_pairs = tree.Name(id) == "update" && !is_item && !given.Is(kDict);
        added.Join(is_item ? given : (has_pairs ? Value{kLost} : given.Item()));
      }
    }
  }
  return added;
}

Value Attribute(Evaluator& evaluator, const Value& owner, std::string_view name, Ref place) {
  Value result;
  for (const Framework framework : {Framework::kMindSpore, Framework::kTorch, Framework::kNumPy}) {
    const Sorts sorts = framework == Framework::kMindSpore ? kAnyTensor : TensorSortOf(framework);
    if (!owner.MayBe(sorts)) continue;
    const Operator row = operators::Member(framework, Form::kAttribute, name);
    result.Join(operators::IsListed(row) || framework != Framework::kMindSpore
                    ? Apply(row, framework, {{owner.Only(sorts)}}).DerivedFrom(owner)
                    : Value{kForeign});
  }
  if (owner.MayBe(kUnknown | kTorchOther)) {
    const Operator row = operators::Member(Framework::kMindSpore, Form::kAttribute, name);
    if (name == "shape" || name == "ndim") {
      result.Join(Apply(row, Framework::kMindSpore, {}));
    } else if (owner.MayBe(kGuessed)) {
      result.Join(
          {row.gives == Gives::kTensor ? kGuessed : (operators::IsListed(row) ? kForeign : kLost)});
    }
    if (name != "shape" && name != "ndim") {
      result.Join({owner.sorts & (kForeign | kLost | kTorchOther)});
      // The project may have put something of its own there.
      if (owner.MayBe(kForeign) && evaluator.IsInDoubt(*place.module, Mention::kStore, name))
        result.Join({kLost});
    }
  }
  if (owner.MayBe(kTuple) && owner.positional && (name == "values" || name == "indices")) {
    result.Join(owner.Only(kTuple).Item(name == "indices" ? 1 : 0));
  } else if (owner.MayBe(kCell | kContainer)) {
    result.Join({kLost});
  }
  if (owner.MayBe(kNumber | kStr | kDtype | kDevice | kHandle)) result.Join({kForeign});

  for (const Object& object : owner.objects) {
    switch (object.role) {
      case Object::Role::kLibraryName:
        result.Join(LibraryName(evaluator, *place.module,
                                std::string(object.name).append(".").append(name)));
        break;
      case Object::Role::kModule:
        result.Join(ModuleMember(evaluator, object.name, name));
        break;
      case Object::Role::kClass:
      case Object::Role::kInstance:
      case Object::Role::kSelf: {
        const Value& member =
            evaluator.Ask(About::kMember, object.ref, static_cast<uint32_t>(object.role), name);
        result.Join(member.Without(kMissing));
        if (member.MayBe(kMissing)) result.Join({name == "training" ? kBool : kLost});
        break;
      }
      case Object::Role::kOperator: {
        const Framework framework = library::HomeOf(object.name).framework;
        const Operator row = operators::Member(framework, Form::kLayerAttribute, name);
        result.Join(name == "construct" || name == "forward" ? Value::Of(object)
                                                             : Apply(row, framework, {}));
        break;
      }
      case Object::Role::kFunction:
        result.Join({kLost});
    }
  }
  return result;
}

}  // namespace irtool::evaluate
