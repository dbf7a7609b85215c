// What calls return.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "ir/values/evaluator.h"
#include "ir/values/library.h"

namespace irtool {
namespace {

using namespace sort;
using Role = Object::Role;

// Takes what is unknown about a network's result to be a Tensor.
Value AssumeTensors(Value value, Ref call) {
  for (Value& item : value.items) item = AssumeTensors(std::move(item), call);
  if (value.MayBe(kUnknown)) value.sorts = (value.sorts & ~kUnknown) | kTensor;
  if (value.MayBe(kAnyTensor)) value.assumed_at = call;
  return value;
}

// Whether a `construct` makes an array, or returns an attribute as it is.
bool MayReturnOtherThings(Ref function) {
  const Tree& tree = function.tree();
  return std::ranges::any_of(OwnNodes(tree, function.node), [&](NodeId id) {
    if (!tree.Is(id, Kind::kAttribute)) return false;
    const NodeId user =
        tree.Is(tree.Parent(id), Kind::kTuple) ? tree.Parent(tree.Parent(id)) : tree.Parent(id);
    return tree.Is(user, Kind::kReturn) || library::IsConversionToArray(tree.Name(id));
  });
}

// `dataset.create_dict_iterator(output_numpy=True)`, whose batches hold arrays.
bool MayIterateArrays(const Tree& tree, NodeId call) {
  for (const NodeId argument : Arguments(tree, call)) {
    if (tree.Is(argument, Kind::kKeyword) && tree.Name(argument) == "output_numpy")
      return !IsLiteral(tree, ArgumentValue(tree, argument), Variant::kFalse);
  }
  return false;
}

}  // namespace

Value Evaluator::Call(Ref call) {
  const Tree& tree = call.tree();
  const NodeId function = Callee(tree, call.node);
  if (tree.Is(function, Kind::kAttribute) && library::ReturnsReceiver(tree.Name(function))) {
    const Value& receiver = Of(call.At(tree.First(function)));
    const bool is_module = std::ranges::any_of(receiver.objects, [](const Object& object) {
      return object.role == Role::kLibraryName || object.role == Role::kModule;
    });
    if (!is_module) return receiver;
  }

  if (tree.Name(function).ends_with("_iterator") && MayIterateArrays(tree, call.node))
    return {kUnknown | kArray};

  const Value& callee = Of(call.At(function));
  Value result{callee.sorts & (kUnknown | kArray | kTorch)};
  // Calling these raises, so the callee was not what it was taken for.
  if (callee.MayBe(kAnyTensor | kNumber | kSequence | kDtype)) result.Join({kUnknown});
  if (callee.MayBe(kCell | kCells)) result.Join(AssumedResult(call));
  if (callee.MayBe(kCells)) {
    for (const Object& member : callee.Item().objects) {
      if (CallObject(member, call).MayBe(kArray)) result.Join({kArray});
    }
  }
  for (const Object& object : callee.objects) result.Join(CallObject(object, call));
  return std::move(result).DerivedFrom(callee);
}

Value Evaluator::CallObject(const Object& callee, Ref call) {
  switch (callee.role) {
    case Role::kLibraryName:
      if (!library::MakesOperators(callee.name)) return CallLibrary(callee.name, call);
      if (callee.name == library::kSequentialClass || callee.name == "mindspore.nn.CellList") {
        Value members;
        for (const NodeId argument : Arguments(call.tree(), call.node)) {
          const Value& value = Of(call.At(argument));
          members.Join(value.Without(kSequence | kDict))
              .Join(value.Without(~(kSequence | kDict)).Item());
        }
        return Value::Container(kCells, members)
            .Join(Value::Of({Role::kOperator, callee.name, call}));
      }
      return Value::Of({Role::kOperator, callee.name, call});
    case Role::kOperator:
      if (callee.name == library::kSequentialClass) return AssumedResult(call);
      return CallLibrary(callee.name, call);
    case Role::kTensorMethod:
      return library::TensorMethodResult(callee.name);
    case Role::kFunction:
      return Ask(About::kResult, callee.ref);
    case Role::kClass:
      return Value::Of({Role::kInstance, {}, callee.ref});
    case Role::kInstance:
    case Role::kSelf:
      return CallNetwork(callee, call);
    case Role::kModule:
      break;
  }
  return {};
}

Value Evaluator::CallLibrary(const std::string& name, Ref call) {
  const std::string_view last = library::LastPart(name);
  if (library::Package(name) == "builtins") return CallBuiltin(last, call);
  Value result = library::ResultOf(name);
  // These pass on whatever they are given, without checking that it is a Tensor.
  const bool passes_on =
      Words{"Identity IdentityN identity Depend depend stop_gradient"}.Contains(last) ||
      last.starts_with("Dropout") || last.starts_with("dropout");
  const NodeId input = call.tree().Next(call.tree().First(call.node));
  if (passes_on && result.Is(kTensor) && input != kNoNode) {
    const Value& given = Of(call.At(input));
    return given.MayBe(kUnknown) && !Words{"Depend depend"}.Contains(last) && IsInNetworkClass(call)
               ? AssumedResult(call)
               : given;
  }
  return result;
}

Value Evaluator::CallBuiltin(std::string_view name, Ref call) {
  const Tree& tree = call.tree();
  if (name == "super") {
    const NodeId owner = ClassOf(tree, call.module->names().FrameOf(call.node));
    if (owner == kNoNode) return {kUnknown};
    const Lineage lineage = LineageOf(call.At(owner));
    // In a subclass with several bases, the next class may be a sibling.
    const bool is_mixin =
        std::ranges::any_of(call.module->names().Occurrences(tree.Name(owner)), [&](NodeId base) {
          return tree.Is(tree.Parent(base), Kind::kClassDef) &&
                 tree.Next(base) != tree.Last(tree.Parent(base));
        });
    if (lineage.forks || is_mixin) return {kUnknown};
    if (lineage.classes.size() > 1) return Value::Of({Role::kInstance, {}, lineage.classes[1]});
    const bool is_layer =
        lineage.library_bases.size() == 1 && library::IsCellClass(lineage.library_bases[0]);
    return is_layer ? Value::Of({Role::kOperator, lineage.library_bases[0], call})
                    : Value{kUnknown};
  }

  const NodeId first = tree.Next(tree.First(call.node));
  if (first == kNoNode && (name == "list" || name == "tuple")) {
    return Value::Container(name == "list" ? kList : kTuple, {});
  }
  if (first == kNoNode || !Words{"abs tuple list sorted reversed enumerate zip"}.Contains(name)) {
    return library::ResultOf("builtins." + std::string(name));
  }
  const Value& given = Of(call.At(first));
  if (name == "abs") return Combine(given, Variant::kMult, {kInt});
  Value item = given.Item();
  if (name == "enumerate") item = Value::Tuple({{kInt}, item});
  if (name == "zip") {
    std::vector<Value> items;
    for (const NodeId argument : Arguments(tree, call.node)) {
      if (tree.Is(argument, Kind::kStarred)) return {kUnknown};
      if (!tree.Is(argument, Kind::kKeyword)) items.push_back(Of(call.At(argument)).Item());
    }
    item = Value::Tuple(std::move(items));
  }
  return Value::Container(name == "tuple" ? kTuple : kList, std::move(item));
}

Value Evaluator::CallNetwork(const Object& network, Ref call) {
  const Framework framework = FrameworkOf(network.ref);
  if (framework == Framework::kTorch) return {kTorch};
  const bool is_network = framework == Framework::kMindSpore;
  const std::vector<Ref> functions = FunctionsOf(network);
  if (functions.empty()) return is_network ? AssumedResult(call) : Value{kUnknown};

  Value result;
  for (const Ref function : functions) {
    const Value& returned = Ask(About::kResult, function);
    result.Join(is_network && IsInNetworkClass(call) && !MayReturnOtherThings(function)
                    ? AssumeTensors(returned, call)
                    : returned);
  }
  return result.Join({AssumedResult(call).sorts & (kArray | kTorch)});
}

// What a network whose code cannot be followed returns.
Value Evaluator::AssumedResult(Ref call) {
  Value result{.sorts = kTensor, .assumed_at = call};
  for (const NodeId argument : Arguments(call.tree(), call.node)) {
    result.sorts |= Of(call.At(argument)).sorts & (kArray | kTorch);
  }
  return result;
}

bool Evaluator::IsInNetworkClass(Ref ref) {
  const NodeId owner = ClassOf(ref.tree(), ref.module->names().FrameOf(ref.node));
  return owner != kNoNode && FrameworkOf(ref.At(owner)) == Framework::kMindSpore;
}

Value Evaluator::Result(Ref function) {
  const Tree& tree = function.tree();
  if (tree.Is(function.node, Kind::kLambda)) return Of(function.At(tree.Last(function.node)));
  if (tree[function.node].variant == Variant::kAsync) return {kUnknown};

  Value result;
  bool returns = false;
  for (const NodeId id : OwnNodes(tree, function.node)) {
    if (tree.Is(id, Kind::kYield) || tree.Is(id, Kind::kYieldFrom)) return {kUnknown};
    if (!tree.Is(id, Kind::kReturn)) continue;
    returns = true;
    result.Join(tree.First(id) == kNoNode ? Value{kNone} : Of(function.At(tree.First(id))));
  }
  // A body with no `return` at all stands in for code elsewhere.
  if (!returns) result.Join({kUnknown});
  const NodeId body = tree.Last(function.node);
  if (returns && !tree.Is(tree.Last(body), Kind::kReturn)) {
    const Flow& flow = function.module->FlowOf(function.node);
    if (flow.Reaches(flow.Before(tree.First(body)), flow.After(tree.Last(body))))
      result.Join({kNone});
  }
  return Declared(std::move(result), function.At(tree.Child(function.node, Field::kAnnotation)));
}

}  // namespace irtool
