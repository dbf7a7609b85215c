// What parameters hold, and what annotations promise.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "ir/values/evaluator.h"
#include "ir/values/library.h"

namespace irtool {
namespace {

using namespace sort;

constexpr Words kAxisNames{"axis axes dim dims"};
// Of lists, dicts and arrays. A Tensor has none of them.
constexpr Words kForeignAttributes{
    "append extend insert pop remove items keys values get update setdefault tobytes tofile "
    "tostring flags flat dump dumps ctypes byteswap setflags partition argpartition compress put"};

}  // namespace

Value Evaluator::Parameter(Ref parameter) {
  const Tree& tree = parameter.tree();
  const Ref function = parameter.At(tree.Parent(parameter.node));
  const Variant variant = tree[parameter.node].variant;
  if (variant == Variant::kStar) return Value::Container(kTuple, {kUnknown});
  if (variant == Variant::kDoubleStar) return {kDict};
  if (SelfParameter(tree, function.node) == parameter.node) {
    const bool is_class = HasDecorator(tree, function.node, "classmethod");
    return Value::Of({is_class ? Object::Role::kClass : Object::Role::kSelf,
                      {},
                      parameter.At(ClassOf(tree, function.node))});
  }

  const NodeId fallback = tree.Child(parameter.node, Field::kDefault);
  Value value = fallback == kNoNode ? Value() : Of(parameter.At(fallback));
  if (const NodeId annotation = tree.Child(parameter.node, Field::kAnnotation);
      annotation != kNoNode) {
    return value.Join(Ask(About::kType, parameter.At(annotation)));
  }
  const Framework framework = EntryPointOf(function);
  if (framework == Framework::kTorch) return value.Join({kTorch});
  if (framework == Framework::kNone || value.MayBe(~(kNone | kAnyTensor)) ||
      kAxisNames.Contains(tree.Name(parameter.node))) {
    return value.Join({kUnknown});
  }

  // A network's input is likely a Tensor, unless its uses or its callers say otherwise.
  Module& module = *parameter.module;
  const Flow& flow = module.FlowOf(function.node);
  const Variable* variable = module.names().VariableOf(parameter.node);
  for (const NodeId read : flow.ReadsAfter(flow.After(parameter.node), variable)) {
    if (IsUsedAsNonTensor(parameter.At(read))) return value.Join({kUnknown});
  }
  for (const NodeId call : CallsOf(function)) {
    const NodeId argument = ArgumentFor(tree, call, tree, parameter.node);
    if (argument == kNoNode) continue;
    const Value& given = Of(parameter.At(argument));
    const Sorts sorts = given.Without(kSequence).sorts | given.Without(~kSequence).Item().sorts;
    if ((sorts & (kArray | kTorch | kNumber | kDict | kStr)) != 0) return value.Join({kUnknown});
  }
  return value.Join({.sorts = kTensor, .assumed_at = parameter});
}

bool Evaluator::IsUsedAsNonTensor(Ref read) {
  const Tree& tree = read.tree();
  if (const NodeId attribute = Postfix(tree, read.node, Kind::kAttribute); attribute != kNoNode) {
    const NodeId call = Postfix(tree, attribute, Kind::kCall);
    // Only NumPy's `mean` spells it `keepdims`.
    const bool numpy_mean = call != kNoNode && tree.Name(attribute) == "mean" &&
                            tree.Is(tree.Last(call), Kind::kKeyword) &&
                            tree.Name(tree.Last(call)) == "keepdims";
    return numpy_mean || kForeignAttributes.Contains(tree.Name(attribute));
  }
  if (const NodeId item = Postfix(tree, read.node, Kind::kSubscript); item != kNoNode) {
    return IsLiteral(tree, tree.Last(item), Variant::kStr);
  }
  const NodeId call = CallTaking(tree, read.node);
  if (call == kNoNode) return false;
  if (tree.Is(tree.Parent(read.node), Kind::kKeyword) &&
      kAxisNames.Contains(tree.Name(tree.Parent(read.node)))) {
    return true;
  }
  const Value& callee = Of(read.At(tree.First(call)));
  // The test would be pointless if it could only be a Tensor; where it passes, it is known.
  if (callee.IsName("builtins.isinstance")) return true;
  return std::ranges::any_of(callee.objects, [](const Object& object) {
    return object.role == Object::Role::kLibraryName &&
           (object.name == library::kTensorClass || object.name == "builtins.range" ||
            Words{"tensor from_numpy"}.Contains(library::LastPart(object.name)) ||
            library::ResultOf(object.name).MayBe(kArray));
  });
}

// An annotation fills in what is unknown. It does not overrule what the code is seen to do.
Value Evaluator::Declared(Value value, Ref annotation) {
  if (annotation.node == kNoNode || !value.MayBe(kUnknown)) return value;
  return value.Without(kUnknown).Join(Ask(About::kType, annotation));
}

Value Evaluator::Type(Ref annotation) {
  const Tree& tree = annotation.tree();
  const Node& node = tree[annotation.node];
  if (IsLiteral(tree, annotation.node, Variant::kNone)) return {kNone};
  if (node.kind == Kind::kSubscript) return GenericType(annotation);

  Value any;
  if (node.kind == Kind::kGroup || node.kind == Kind::kTuple || node.kind == Kind::kBinOp) {
    for (const NodeId child : tree.Children(annotation.node)) {
      if (!IsLiteral(tree, child, Variant::kEllipsis))
        any.Join(Ask(About::kType, annotation.At(child)));
    }
    return any;
  }
  const Value classes = node.kind == Kind::kConstant ? QuotedType(annotation) : Of(annotation);
  if (classes.MayBe(~kObject)) any.Join({kUnknown});
  for (const Object& type : classes.objects) {
    if (type.role == Object::Role::kLibraryName) {
      any.Join(library::InstanceOf(type.name));
    } else {
      any.Join(type.role == Object::Role::kClass ? Value::Of({Object::Role::kSelf, {}, type.ref})
                                                 : Value{kUnknown});
    }
  }
  return any;
}

Value Evaluator::GenericType(Ref annotation) {
  const Tree& tree = annotation.tree();
  const Ref generic = annotation.At(tree.First(annotation.node));
  Value arguments = Ask(About::kType, annotation.At(tree.Last(annotation.node)));
  if (Of(generic).IsName("typing.Optional")) return arguments.Join({kNone});
  if (Of(generic).IsName("typing.Union")) return arguments;
  const Value& outer = Ask(About::kType, generic);
  return outer.Is(kSequence) ? Value::Container(outer.sorts, std::move(arguments)) : outer;
}

// The class that a string such as "ms.Tensor" names.
Value Evaluator::QuotedType(Ref annotation) {
  std::string_view rest = StringLiteral(annotation.tree(), annotation.node).value_or("");
  std::string_view part = library::Package(rest);
  if (part.empty() || rest.find_first_of("[| ") != std::string_view::npos) return {kUnknown};
  Value value = GlobalOrBuiltin(*annotation.module, part);
  while (part.size() < rest.size()) {
    rest.remove_prefix(part.size() + 1);
    part = library::Package(rest);
    value = Attribute(value, part);
  }
  return value;
}

}  // namespace irtool
