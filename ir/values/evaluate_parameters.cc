// What parameters get from their callers, and what annotations promise.
#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "ir/values/evaluator.h"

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
  if (SelfParameter(tree, function.node) == parameter.node) {
    const bool is_class = HasDecorator(tree, function.node, "classmethod") ||
                          Words{"__new__ __init_subclass__"}.Contains(tree.Name(function.node));
    const Ref owner = parameter.At(ClassOf(tree, function.node));
    if (!is_class) return Value::Of({Object::Role::kSelf, {}, owner});
    Value classes;
    for (const Use& relative :
         AskUses(About::kFamily, owner, static_cast<uint32_t>(Object::Role::kSelf))) {
      if (relative.is_open() || LineageOf(relative.ref).MayDeriveFrom(owner))
        classes.Join(relative.is_open() ? Value{kLost}
                                        : Value::Of({Object::Role::kClass, {}, relative.ref}));
    }
    return classes;
  }

  Value value;
  bool is_called = false;
  bool is_omitted = false;
  for (const Use& call : AskUses(About::kCalls, function)) {
    value.Join(call.is_open() ? Value{call.how == Use::How::kGivenData ? kForeign : kLost}
                              : Passed(parameter, call, is_omitted));
    is_omitted |= call.is_open();
    is_called |= call.ref.module != function.module || call.is_open() ||
                 !tree.Contains(function.node, call.ref.node);
  }
  if (!is_called && solver_.HasSettled()) {
    value.Join({kForeign});
    is_omitted = true;
  }
  const Variant variant = tree[parameter.node].variant;
  if (variant >= Variant::kStar)
    return Value::Container(
        variant == Variant::kStar ? kTuple : kDict,
        variant == Variant::kStar ? value : value.Join(Ask(About::kAdded, parameter)));
  if (const NodeId fallback = tree.Child(parameter.node, Field::kDefault);
      fallback != kNoNode && is_omitted)
    value.Join(Of(parameter.At(fallback)));
  // Its callers may be dead code, or only each other.
  if (value.sorts == 0 && solver_.HasSettled()) value = {kLost};
  if (!value.MayBe(kUnknown | kTorchOther)) return value;

  if (const NodeId annotation = tree.Child(parameter.node, Field::kAnnotation);
      annotation != kNoNode)
    return Declared(std::move(value), parameter.At(annotation));
  const Framework framework = EntryPointOf(function);
  if (framework == Framework::kTorch) return value.Without(kUnknown).Join({kTorchOther});
  if (framework == Framework::kMindSpore && value.MayBe(kUnknown) && LooksLikeTensor(parameter))
    value.sorts = (value.sorts & ~kUnknown) | kGuessed;
  return value;
}

// What one call gives the parameter.
Value Evaluator::Passed(Ref parameter, const Use& call, bool& is_omitted) {
  const Tree& tree = call.ref.tree();
  const Ref function = parameter.At(parameter.tree().Parent(parameter.node));
  const bool is_method = SelfParameter(function.tree(), function.node) != kNoNode;
  const bool is_call =
      call.how == Use::How::kCalled && tree[call.ref.node].field != Field::kDecorator;
  if (!is_call) {
    // A decorator or a layer in a sequence gets one argument.
    const Signature signature = Signature::Of(function.tree(), function.node, is_method);
    is_omitted |= signature.parameters[0].node != parameter.node;
    if (signature.parameters[0].node != parameter.node) return {};
    if (call.how == Use::How::kCalledInTurn) {
      Value fed = Value(Of(call.ref.At(tree.Next(tree.First(call.ref.node))))).Join(Of(call.ref));
      fed.type = {};
      return fed;
    }
    const Ref definition = call.ref.At(tree.Parent(call.ref.node));
    const bool is_class = tree.Is(definition.node, Kind::kClassDef);
    const bool is_innermost = tree[tree.Next(call.ref.node)].field != Field::kDecorator;
    return Value::Of({is_class ? Object::Role::kClass : Object::Role::kFunction, {}, definition})
        .Join({is_innermost ? 0 : kLost});
  }

  const Value& callee = Of(call.ref.At(tree.First(call.ref.node)));
  std::set<bool> bindings;
  if (callee.MayBe(kAnyOwn)) bindings.insert(is_method);
  for (const Object& each : callee.objects) {
    for (const Object& run : FunctionsOf(each)) {
      if (run.ref == function) bindings.insert(run.is_bound);
    }
  }
  Value value;
  for (const bool is_bound : bindings) {
    const Signature signature = Signature::Of(function.tree(), function.node, is_bound);
    const auto own =
        std::ranges::find(signature.parameters, parameter.node, &Signature::Parameter::node);
    // The receiver goes to a wrapper's first parameter.
    if (own == signature.parameters.end() ||
        (is_bound && !is_method && own == signature.parameters.begin() &&
         own->kind == Variant::kStar))
      value.Join({kLost});
    bool is_given = false;
    for (const Signature::Placement& placement : signature.Place(tree, call.ref.node)) {
      if (std::ranges::count(placement.parameters,
                             static_cast<size_t>(own - signature.parameters.begin())) == 0)
        continue;
      const Value& given = Of(call.ref.At(placement.argument));
      value.Join(tree.Is(placement.argument, Kind::kKeyword) && !placement.is_certain ? given.Item()
                                                                                      : given);
      is_given |= placement.is_certain;
    }
    is_omitted |= !is_given;
  }
  return value;
}

// A network's input is likely a Tensor, unless its name, its default or its uses say otherwise.
bool Evaluator::LooksLikeTensor(Ref parameter) {
  const Tree& tree = parameter.tree();
  const NodeId fallback = tree.Child(parameter.node, Field::kDefault);
  if (kAxisNames.Contains(tree.Name(parameter.node)) ||
      (fallback != kNoNode && Of(parameter.At(fallback)).MayBe(~(kNone | kAnyTensor))))
    return false;
  return std::ranges::none_of(parameter.module->ReadsOf(parameter.node),
                              [&](NodeId read) { return IsUsedAsNonTensor(parameter.At(read)); });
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
  // A test would be pointless if it could only be a Tensor; where it passes, it is known.
  const std::string_view callee = Of(read.At(tree.First(call))).library_name();
  return callee == "builtins.isinstance" || callee == "builtins.range" ||
         library::IsArrayPackage(library::Package(callee)) ||
         operators::Named(callee).rank == RankRule::kData;
}

// An annotation fills in what is unknown. It does not overrule what the code is seen to do.
Value Evaluator::Declared(Value value, Ref annotation) {
  if (annotation.node == kNoNode || !value.MayBe(kUnknown | kTorchOther)) return value;
  Value declared = Ask(About::kType, annotation);
  if (declared.MayBe(kUnknown)) return value.Join(declared.Without(kUnknown));
  declared.origin = annotation;
  declared.has_one_origin = false;
  return value.Without(kUnknown | kTorchOther).Join(declared);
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
  if (classes.MayBe(~kObject)) any.Join({kLost});
  for (const Object& type : classes.objects) {
    if (type.role == Object::Role::kLibraryName) {
      any.Join(InstanceOf(type.name));
    } else {
      any.Join(type.role == Object::Role::kClass ? Value::Of({Object::Role::kSelf, {}, type.ref})
                                                 : Value{kLost});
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
  if (part.empty() || rest.find_first_of("[| ") != std::string_view::npos) return {kLost};
  Value value = GlobalOrBuiltin(*annotation.module, part);
  while (part.size() < rest.size()) {
    rest.remove_prefix(part.size() + 1);
    part = library::Package(rest);
    value = Attribute(value, part, annotation);
  }
  return value;
}

}  // namespace irtool
