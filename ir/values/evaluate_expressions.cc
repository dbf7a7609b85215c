// Operators, displays, subscripts and attributes.
#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "ir/values/evaluator.h"
#include "ir/values/library.h"

namespace irtool {
namespace {

using namespace sort;

Sorts SortOfLiteral(Variant variant) {
  // clang-format off
  switch (variant) {
    case Variant::kInt: return kInt;
    case Variant::kFloat: case Variant::kComplex: return kFloat;
    case Variant::kTrue: case Variant::kFalse: return kBool;
    case Variant::kNone: return kNone;
    case Variant::kStr: case Variant::kBytes: return kStr;
    default: return kUnknown;
  }
  // clang-format on
}

Sorts NumberResult(Sorts operands, Variant operation) {
  if (operation >= Variant::kEq) return kBool;
  if (operation == Variant::kPow) return kInt | kFloat;
  return operation == Variant::kDiv || (operands & kFloat) != 0 ? kFloat : kInt;
}

}  // namespace

// The left operand decides: `array * tensor` is an array, even for a NumPy scalar.
Value Combine(const Value& left, Variant operation, const Value& right) {
  if (operation >= Variant::kIs) return {kBool};
  constexpr Sorts kOpaque = kUnknown | kDict | kCell | kCells | kObject | kDtype;
  Value result{left.sorts & (kTorch | kArray | kStr)};
  if (left.MayBe(kOpaque)) result.sorts |= kUnknown;
  if (left.MayBe(kAnyTensor)) {
    result.sorts |= kTensor;
    // A Tensor refuses an array, so the assumption about the left operand is in doubt.
    if (left.likely()) result.sorts |= right.sorts & (kArray | kTorch);
  }
  if (left.MayBe(kNumber | kSequence)) {
    result.sorts |= right.sorts & (kTorch | kArray);
    if (right.MayBe(kOpaque | kStr)) result.sorts |= kUnknown;
    if (right.MayBe(kAnyTensor)) result.sorts |= left.MayBe(kNumber) ? kTensor : kUnknown;
  }
  if (left.MayBe(kNumber) && right.MayBe(kNumber)) {
    result.sorts |= NumberResult(left.sorts | right.sorts, operation);
  }
  for (const Value* operand : {&left, &right}) {
    if (!operand->MayBe(kSequence) || !left.MayBe(kNumber | kSequence)) continue;
    result.Join(operation >= Variant::kEq ? Value{kBool}
                                          : Value::Container(operand->sorts & kSequence,
                                                             operand->Without(~kSequence).Item()));
  }
  return std::move(result).DerivedFrom(left.MayBe(kAnyTensor) ? left : Value(left).Join(right));
}

Value Evaluator::Answer(const Question& question) {
  const Ref ref = question.ref;
  switch (question.about) {
    case About::kExpression:
      return Expression(ref);
    case About::kTarget:
      return Target(ref);
    case About::kDefinition:
      return DefinedBy(ref, DefinitionId{question.index});
    case About::kVariable: {
      Value all;
      for (const NodeId binding : ref.module->names().VariableOf(ref.node)->bindings) {
        all.Join(Ask(About::kTarget, ref.At(binding)));
      }
      return all;
    }
    case About::kStoredArrays:
      return ArraysStoredIn(ref);
    case About::kType:
      return Type(ref);
    case About::kResult:
      return Result(ref);
    case About::kMember:
      return Member(ref, static_cast<Object::Role>(question.index), question.name);
    case About::kGlobal:
      return Global(*ref.module, question.name);
  }
  return {kUnknown};
}

Value Evaluator::Expression(Ref ref) {
  const Tree& tree = ref.tree();
  const Node& node = tree[ref.node];
  const Ref first = ref.At(node.first);
  const Ref last = ref.At(tree.Last(ref.node));
  switch (node.kind) {
    case Kind::kName:
      return Read(ref);
    case Kind::kConstant:
      return {SortOfLiteral(node.variant)};
    case Kind::kJoinedStr:
      return {kStr};
    case Kind::kGroup:
    case Kind::kKeyword:
    case Kind::kNamedExpr:
      return Of(last);
    case Kind::kStarred:
      return Of(first).Item();
    case Kind::kIfExp:
      return Value(Of(first)).Join(Of(last));
    case Kind::kBoolOp: {
      Value any;
      for (const NodeId operand : tree.Children(ref.node)) {
        const bool skips_none = node.variant == Variant::kOr && operand != last.node;
        any.Join(Of(ref.At(operand)).Without(skips_none ? kNone : 0));
      }
      return any;
    }
    case Kind::kUnaryOp:
      return node.variant == Variant::kNot ? Value{kBool}
                                           : Combine(Of(first), Variant::kMult, {kInt});
    case Kind::kCompare:
      if (tree.Next(first.node) != last.node) return {kUnknown};
      [[fallthrough]];
    case Kind::kBinOp:
      return Combine(Of(first), node.variant, Of(last));
    case Kind::kTuple:
    case Kind::kList:
      return Display(ref);
    case Kind::kListComp:
    case Kind::kGeneratorExp:
      return Value::Container(kList, Of(first));
    case Kind::kDict:
    case Kind::kDictComp:
    case Kind::kSet:
    case Kind::kSetComp:
      return {kDict};
    case Kind::kSubscript:
      return Subscript(ref);
    case Kind::kAttribute:
      return Attribute(Of(first), tree.Name(ref.node));
    case Kind::kCall:
      return Call(ref);
    case Kind::kLambda:
      return Value::Of({Object::Role::kFunction, {}, ref});
    default:
      return {kUnknown};
  }
}

Value Evaluator::Display(Ref ref) {
  const Tree& tree = ref.tree();
  const bool is_tuple = tree.Is(ref.node, Kind::kTuple);
  bool positional = is_tuple;
  std::vector<Value> items;
  for (const NodeId child : tree.Children(ref.node)) {
    positional &= !tree.Is(child, Kind::kStarred);
    items.push_back(Of(ref.At(child)));
  }
  if (positional) return Value::Tuple(std::move(items));
  Value any;
  for (const Value& item : items) any.Join(item);
  return Value::Container(is_tuple ? kTuple : kList, std::move(any));
}

Value Evaluator::Subscript(Ref ref) {
  const Tree& tree = ref.tree();
  const NodeId index = tree.Unwrap(tree.Last(ref.node));
  const Value& container = Of(ref.At(tree.First(ref.node)));
  if (IsLiteral(tree, index, Variant::kStr)) return {kUnknown | (container.sorts & kArray)};
  const Sorts sliceable = container.sorts & (kSequence | kCells);
  if (!tree.Is(index, Kind::kSlice) || sliceable == 0) {
    return container.Item(IntegerLiteral(tree, index));
  }
  const Value others = container.Without(sliceable | (container.MayBe(kCells) ? kObject : 0));
  return Value::Container(sliceable, container.Without(~sliceable).Item()).Join(others.Item());
}

Value Evaluator::Attribute(const Value& owner, std::string_view name) {
  Value result;
  if (owner.MayBe(kAnyTensor)) result.Join(library::TensorAttribute(name));
  if (owner.MayBe(kArray | kTorch | kUnknown)) {
    // Calling an array or a PyTorch value gives another, which covers their methods.
    if (library::IsConversionToArray(name)) {
      result.Join({kArray});
    } else if (name == "shape" || name == "ndim") {
      result.Join(library::TensorAttribute(name));
    } else {
      result.Join({owner.sorts & (kArray | kTorch | kUnknown)});
    }
  }
  if (owner.MayBe(~(kAnyTensor | kArray | kTorch | kUnknown | kObject | kNone))) {
    result.Join({kUnknown});
  }

  for (const Object& object : owner.objects) {
    switch (object.role) {
      case Object::Role::kLibraryName:
        result.Join(library::Named(object.name + "." + std::string(name)));
        break;
      case Object::Role::kModule:
        result.Join(ModuleMember(object.name, name));
        break;
      case Object::Role::kClass:
      case Object::Role::kInstance:
      case Object::Role::kSelf:
        result.Join(Ask(About::kMember, object.ref, static_cast<uint32_t>(object.role), name));
        break;
      case Object::Role::kOperator:
        if (name == "construct") {
          result.Join(Value::Of(object));
        } else {
          const bool is_weight = Words{"weight bias gamma beta embedding_table"}.Contains(name);
          result.Join({is_weight ? kParameter : kUnknown});
        }
        break;
      default:
        result.Join({kUnknown});
    }
  }
  return std::move(result).DerivedFrom(owner);
}

}  // namespace irtool
