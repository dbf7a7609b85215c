#include "ir/values/infer/annotations.h"

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/values/infer/expressions.h"
#include "ir/values/infer/imports.h"
#include "ir/values/semantics.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

Value GenericType(Evaluator& evaluator, Ref annotation) {
  const Tree& tree = annotation.tree();
  const Ref generic = annotation.At(tree.First(annotation.node));
  Value arguments = evaluator.Ask(About::kType, annotation.At(tree.Last(annotation.node)));
  if (evaluator.Of(generic).IsName("typing.Optional")) return arguments.Join({kNone});
  if (evaluator.Of(generic).IsName("typing.Union")) return arguments;
  const Value& outer = evaluator.Ask(About::kType, generic);
  return outer.Is(kSequence) ? Value::Container(outer.sorts, std::move(arguments)) : outer;
}

// The class that a string such as "ms.Tensor" names.
Value QuotedType(Evaluator& evaluator, Ref annotation) {
  std::string_view rest = StringLiteral(annotation.tree(), annotation.node).value_or("");
  std::string_view part = library::Package(rest);
  if (part.empty() || rest.find_first_of("[| ") != std::string_view::npos) return {kLost};
  Value value = GlobalOrBuiltin(evaluator, *annotation.module, part);
  while (part.size() < rest.size()) {
    rest.remove_prefix(part.size() + 1);
    part = library::Package(rest);
    value = Attribute(evaluator, value, part, annotation);
  }
  return value;
}

}  // namespace

Value Declared(Evaluator& evaluator, Value value, Ref annotation) {
  if (annotation.node == kNoNode || !value.MayBe(kUnknown | kTorchOther)) return value;
  Value declared = evaluator.Ask(About::kType, annotation);
  if (declared.MayBe(kUnknown)) return value.Join(declared.Without(kUnknown));
  declared.origin = annotation;
  declared.has_one_origin = false;
  return value.Without(kUnknown | kTorchOther).Join(declared);
}

Value Type(Evaluator& evaluator, Ref annotation) {
  const Tree& tree = annotation.tree();
  const Node& node = tree[annotation.node];
  if (IsLiteral(tree, annotation.node, Variant::kNone)) return {kNone};
  if (node.kind == Kind::kSubscript) return GenericType(evaluator, annotation);

  Value any;
  if (node.kind == Kind::kGroup || node.kind == Kind::kTuple || node.kind == Kind::kBinOp) {
    for (const NodeId child : tree.Children(annotation.node)) {
      if (!IsLiteral(tree, child, Variant::kEllipsis))
        any.Join(evaluator.Ask(About::kType, annotation.At(child)));
    }
    return any;
  }
  const Value classes =
      node.kind == Kind::kConstant ? QuotedType(evaluator, annotation) : evaluator.Of(annotation);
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

}  // namespace irtool::evaluate
