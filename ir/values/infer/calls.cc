#include "ir/values/infer/calls.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/values/classes.h"
#include "ir/values/hooks.h"
#include "ir/values/infer/annotations.h"
#include "ir/values/infer/builtins.h"
#include "ir/values/infer/demands.h"
#include "ir/values/infer/expressions.h"
#include "ir/values/infer/imports.h"
#include "ir/values/semantics.h"

namespace irtool::evaluate {
namespace {

using namespace sort;
using operators::Form;
using Role = Object::Role;

// The batches of a dataset hold Tensors, or with `output_numpy=True` arrays.
Value Batches(const Tree& tree, NodeId call, Sorts batch) {
  const NodeId flag = KeywordOf(tree, call, "output_numpy");
  const bool is_plain = std::ranges::all_of(Arguments(tree, call).ToVector(), [&](NodeId id) {
    return tree.Is(id, Kind::kKeyword) && !IsUnpacking(tree, id);
  });
  const bool gives_arrays = IsLiteral(tree, flag, Variant::kTrue);
  const bool gives_tensors = flag == kNoNode ? is_plain : IsLiteral(tree, flag, Variant::kFalse);
  return Value::Container(kList, Value::Container(batch, {(gives_arrays ? 0 : kTensor) |
                                                          (gives_tensors ? 0 : kArray)}));
}

// What a network gives whose code says nothing.
Value WithGuesses(Value value) {
  for (Value& item : value.items) item = WithGuesses(std::move(item));
  if (value.MayBe(kUnknown)) value.sorts = (value.sorts & ~kUnknown) | kGuessed;
  return value;
}

Value CallValue(Evaluator& evaluator, const Value& callee, Ref call, const Value* input = nullptr);

// Nothing else has a list that is written out as an argument, so its length is known.
Value Operand(Evaluator& evaluator, Ref argument) {
  const Tree& tree = argument.tree();
  const NodeId value = ArgumentValue(tree, argument.node);
  if ((!tree.Is(value, Kind::kList) && !tree.Is(value, Kind::kTuple)) || HasStarred(tree, value) ||
      !evaluator.finds_types())
    return evaluator.Of(argument.At(value));
  Value display{.sorts = tree.Is(value, Kind::kList) ? kList : kTuple, .positional = true};
  for (const NodeId item : tree.Children(value)) {
    display.items.push_back(Operand(evaluator, argument.At(item)));
    if (display.items.back().sorts == 0) return {};
  }
  return display;
}

// `layer` is the call that made the operator, if it is one.
Value CallRow(Evaluator& evaluator, const Operator& row, Framework framework, Ref call,
              const Value* receiver, const Value* input = nullptr, Ref layer = {}) {
  const Tree& tree = call.tree();
  const bool needs_all = evaluator.finds_types() &&
                         (row.dtype != DtypeRule::kUnknown || row.rank != RankRule::kUnknown);
  Operands operands;
  if (receiver != nullptr || input != nullptr)
    operands.positional.push_back(receiver != nullptr ? *receiver : *input);
  for (const NodeId argument : Arguments(tree, input != nullptr ? kNoNode : call.node)) {
    operands.is_unclear |= IsUnpacking(tree, argument);
    const bool is_keyword = tree.Is(argument, Kind::kKeyword);
    const bool is_needed =
        needs_all || (!is_keyword && operands.positional.size() < DecidingOperands(row));
    Value value = is_needed ? Operand(evaluator, call.At(argument)) : Value{kLost};
    // NumPy also takes a dtype's name.
    if (const auto text = framework == Framework::kNumPy
                              ? StringLiteral(tree, ArgumentValue(tree, argument))
                              : std::nullopt)
      value = DtypeNamed("numpy." + std::string(*text));
    if (value.sorts == 0 && !evaluator.solver().HasSettled()) return {};
    if (value.sorts == 0) value = {kLost};
    if (is_keyword) {
      operands.keywords.emplace_back(tree.Name(argument), std::move(value));
    } else {
      operands.positional.push_back(std::move(value));
    }
  }
  if (layer.module != nullptr && evaluator.finds_types()) {
    const auto is_set = [&](std::string_view name) {
      return evaluator.IsInDoubt(*layer.module, Mention::kStore, name);
    };
    operands.has_settings =
        layer.tree().First(layer.node) != layer.tree().Last(layer.node) ||
        (row.rank == RankRule::kLoss && (is_set("reduction") || is_set("reduce")));
  }
  Value result = Apply(row, framework, operands);
  if (!evaluator.finds_types()) result.type = {};
  return result;
}

// On all but the receiver's objects.
Value CallMethod(Evaluator& evaluator, const Value& receiver, std::string_view name, Ref call) {
  Value result;
  for (const Framework framework : {Framework::kMindSpore, Framework::kTorch, Framework::kNumPy}) {
    const Sorts sorts = framework == Framework::kMindSpore ? kAnyTensor : TensorSortOf(framework);
    if (!receiver.MayBe(sorts)) continue;
    const Value tensor = receiver.Only(sorts);
    const Operator row = operators::Member(framework, Form::kMethod, name);
    result.Join(operators::IsListed(row) || framework != Framework::kMindSpore
                    ? CallRow(evaluator, row, framework, call, &tensor).DerivedFrom(tensor)
                    : Value{kForeign});
  }
  if (receiver.MayBe(kContainer | kStr))
    result.Join(CallContainerMethod(evaluator, receiver.Only(kContainer | kStr), name, call));
  if (receiver.MayBe(kNumber | kDtype | kDevice)) result.Join({kForeign});
  if (receiver.MayBe(kHandle)) result.Join({name.starts_with("get") ? kForeign : kHandle});
  if (!receiver.MayBe(kUnknown | kTorchOther | kCell)) return result;

  if (name == "numpy" || name == "asnumpy") return result.Join({kArray});
  if (const Framework framework = TellingFramework(evaluator, call);
      framework != Framework::kNone) {
    const Value tensor{.sorts = TensorSortOf(framework), .demand = call};
    return result.Join(CallRow(evaluator, operators::Member(framework, Form::kMethod, name),
                               framework, call, &tensor)
                           .DerivedFrom(tensor));
  }
  if (operators::Member(Framework::kNone, Form::kLayerMethod, name).gives == Gives::kSelf)
    return result.Join({receiver.sorts & (kUnknown | kTorchOther | kCell)});
  result.Join(
      {(receiver.sorts & (kForeign | kLost | kTorchOther)) | (receiver.MayBe(kCell) ? kLost : 0)});
  if (receiver.MayBe(kGuessed)) {
    const Operator row = operators::Member(Framework::kMindSpore, Form::kMethod, name);
    result.Join({row.gives == Gives::kTensor || row.gives == Gives::kInput
                     ? kGuessed
                     : (operators::IsListed(row) ? kForeign : kLost)});
  }
  return result;
}

// Their order is not followed, so the result is that of any.
Value CallLayers(Evaluator& evaluator, const Value& layers, Ref call, const Value* input) {
  const Tree& tree = call.tree();
  const bool is_torch = std::ranges::any_of(
      layers.objects, [](const Object& each) { return each.name.starts_with("torch."); });
  const Value tensor{is_torch ? kTorchTensor : kTensor};
  const Value items = layers.Only(kLayers).Item();
  const auto given = [&]() -> const Value& {
    return input != nullptr ? *input : evaluator.Of(call.At(tree.Next(tree.First(call.node))));
  };
  Value result = CallValue(evaluator, items, call, &tensor);
  if (layers.objects.empty() || !std::ranges::all_of(layers.objects, [&](const Object& each) {
        return AlwaysComputes(evaluator, each);
      }))
    result.Join(given());
  result.type = {};
  const auto keeps_rank = [](const Object& each) {
    return each.role == Role::kOperator && operators::Named(each.name).rank == RankRule::kSame;
  };
  if (evaluator.finds_types() && items.Is(kObject) &&
      std::ranges::all_of(items.objects, keeps_rank))
    result.type.ranks = given().TypeOfData().ranks;
  result.has_one_origin = false;
  if (is_torch && result.MayBe(kUnknown)) return result.Without(kUnknown).Join({kTorchOther});
  return WithGuesses(std::move(result));
}

Value CallObject(Evaluator& evaluator, const Object& callee, Ref call, const Value* input) {
  const Tree& tree = call.tree();
  if (callee.role == Role::kFunction) return evaluator.Ask(About::kResult, callee.ref);
  if (callee.role == Role::kModule) return {};
  if (callee.role == Role::kClass)
    return Value::Of({Role::kInstance, {}, callee.ref})
        .Join({Defines(evaluator, callee.ref, "__new__") ? kLost : 0});
  if (callee.role >= Role::kInstance) {
    const Framework framework = FrameworkOf(evaluator, callee.ref);
    const std::vector<Object> functions = FunctionsOf(evaluator, callee);
    Value result{functions.empty() && evaluator.solver().HasSettled() ? kLost : 0};
    for (const Object& function : functions)
      result.Join(CallObject(evaluator, function, call, input));
    if (framework == Framework::kTorch && result.MayBe(kUnknown))
      return result.Without(kUnknown).Join({kTorchOther});
    return framework == Framework::kMindSpore ? WithGuesses(std::move(result)) : result;
  }

  if (callee.name.starts_with("builtins.") || callee.name.starts_with("copy.") ||
      callee.name == "collections.OrderedDict")
    return CallBuiltin(evaluator, library::LastPart(callee.name), call);
  if (const auto name = StringLiteral(tree, tree.Last(call.node));
      name && callee.name == "importlib.import_module" &&
      tree.Next(tree.First(call.node)) == tree.Last(call.node))
    return ModuleNamed(evaluator, *call.module, *name);
  const Operator& row = operators::Named(callee.name);
  if (callee.role == Role::kLibraryName && library::MakesOperators(callee.name)) {
    Value made = Value::Of({Role::kOperator, callee.name, call});
    if (row.gives != Gives::kLayers) return made;
    Value layers;
    for (const NodeId argument : Arguments(tree, call.node)) {
      const Value& given = evaluator.Of(call.At(argument));
      if (tree.Is(argument, Kind::kKeyword) && given.Is(kBool)) continue;
      layers.Join(given.Without(kSequence | kDict | kNone))
          .Join(given.Only(kSequence | kDict).Item());
    }
    if (layers.MayBe(kUnknown))
      layers =
          layers.Without(kUnknown).Join({callee.name.starts_with("torch.") ? kTorchOther : kCell});
    return Value::Container(kLayers, std::move(layers)).Join(made);
  }
  if (row.gives == Gives::kLayers) return {};
  if (!operators::IsListed(row)) return UnlistedResult(callee.name);
  return CallRow(evaluator, row, library::HomeOf(callee.name).framework, call, nullptr, input,
                 callee.ref);
}

// With `input`, that is given in the place of the call's first argument.
Value CallValue(Evaluator& evaluator, const Value& callee, Ref call, const Value* input) {
  Value result{callee.sorts & (kUnknown | kArray | kTorchOther)};
  if (callee.MayBe(kCell)) result.Join({kGuessed});
  if (callee.MayBe(kDtype)) result.Join({kArray});  // As in `np.float32(1)`.
  // Calling these raises, so the callee was not what it was taken for.
  if (callee.MayBe(kAnyTensor | kTorchTensor | kNumber | kSequence | kDict | kStr | kHandle))
    result.Join({kLost});
  if (callee.MayBe(kLayers)) result.Join(CallLayers(evaluator, callee, call, input));
  for (const Object& object : callee.objects) {
    result.Join(CallObject(evaluator, object, call, input));
    if (object.is_layer() && HooksOn(evaluator, object).MayReplaceValues())
      result.Join({call.module->Imports("torch") ? kTorchOther : kLost});
  }
  return result;
}

}  // namespace

Value Call(Evaluator& evaluator, Ref call) {
  const Tree& tree = call.tree();
  const NodeId function = Callee(tree, call.node);
  if (!tree.Is(function, Kind::kAttribute))
    return CallValue(evaluator, evaluator.Of(call.At(function)), call);

  const std::string_view name = tree.Name(function);
  const Value& receiver = evaluator.Of(call.At(tree.First(function)));
  if ((name == "create_dict_iterator" || name == "create_tuple_iterator") &&
      !evaluator.HasMethod(*call.module, name))
    return Batches(tree, call.node, name == "create_dict_iterator" ? kDict : kList);
  Value result = receiver.MayBe(~kObject) ? CallMethod(evaluator, receiver, name, call) : Value();
  // Only on some path: an optimiser has that method too.
  if (name == "state_dict" && evaluator.finds_types() && receiver.sorts != 0 &&
      call.module->Imports("torch"))
    result.Join(Value::Container(kDict, {kTorchTensor, {.is_state = true}})).Join({kTorchOther});
  if (!receiver.MayBe(kObject)) return result;

  const Operator row = operators::Member(Framework::kNone, Form::kLayerMethod, name);
  const bool gives_self =
      row.gives == Gives::kSelf && std::ranges::all_of(receiver.objects, [&](const Object& each) {
        return each.is_layer() &&
               (each.role == Role::kOperator || !Defines(evaluator, each.ref, name));
      });
  if (gives_self) return result.Join(receiver.Only(kObject | kLayers));
  if (receiver.Is(kObject))
    return result.Join(CallValue(evaluator, evaluator.Of(call.At(function)), call));
  Value others = receiver.Only(kObject);
  std::erase_if(others.objects, [](const Object& each) {
    return each.role == Role::kOperator && operators::Named(each.name).gives == Gives::kLayers;
  });
  return result.Join(CallValue(evaluator, Attribute(evaluator, others, name, call), call));
}

bool AlwaysComputes(Evaluator& evaluator, const Object& layers, bool must_be_new) {
  if (layers.role != Role::kOperator || operators::Named(layers.name).gives != Gives::kLayers)
    return true;
  const auto computes = [&](Ref layer) {
    const Value& value = evaluator.Of(layer);
    return !layer.tree().Is(layer.node, Kind::kStarred) && !value.MayBe(~kObject) &&
           std::ranges::all_of(value.objects, [&](const Object& each) {
             if (each.role != Role::kOperator) return each.role >= Role::kInstance && !must_be_new;
             const Operator& row = operators::Named(each.name);
             return DecidingOperands(row) == 0 && !(must_be_new && row.MayShareMemory());
           });
  };
  const Tree& tree = layers.ref.tree();
  for (const NodeId argument : Arguments(tree, layers.ref.node)) {
    if (computes(layers.ref.At(argument))) return true;
    const Value& list = evaluator.Of(
        layers.ref.At(tree.Is(argument, Kind::kStarred) ? tree.First(argument) : argument));
    const Ref display = list.origin;
    if (!list.Is(kSequence) || !list.has_one_origin || display.module == nullptr) continue;
    const Tree& home = display.tree();
    for (const NodeId item :
         home.Children(home.Is(display.node, Kind::kListComp) ? kNoNode : display.node)) {
      if (computes(display.At(item))) return true;
    }
    // `layers = []`, with an `append` in the same run of statements.
    for (const Use& use : evaluator.UsesOf(display, Sharing::kObject)) {
      const NodeId append = use.how == Use::How::kAttribute && use.ref.module == display.module &&
                                    home.Name(use.ref.node) == "append"
                                ? Postfix(home, use.ref.node, Kind::kCall)
                                : kNoNode;
      if (append != kNoNode &&
          home.Parent(home.Parent(append)) == home.Parent(home.StatementOf(display.node)) &&
          computes(display.At(home.Last(append))))
        return true;
    }
  }
  return false;
}

Value Result(Evaluator& evaluator, Ref function) {
  const Tree& tree = function.tree();
  if (tree.Is(function.node, Kind::kLambda))
    return evaluator.Of(function.At(tree.Last(function.node)));
  if (tree[function.node].variant == Variant::kAsync) return {kLost};

  Value result;
  std::optional<Value> yielded;
  bool returns = false;
  for (const NodeId id : OwnNodes(tree, function.node)) {
    const bool yields = tree.Is(id, Kind::kYield) || tree.Is(id, Kind::kYieldFrom);
    if (!yields && !tree.Is(id, Kind::kReturn)) continue;
    const Value given =
        tree.First(id) == kNoNode ? Value{kNone} : evaluator.Of(function.At(tree.First(id)));
    if (yields && !yielded) yielded.emplace();
    returns |= !yields;
    (yields ? *yielded : result).Join(tree.Is(id, Kind::kYieldFrom) ? given.Element() : given);
  }
  if (yielded) return Value::Container(kList, std::move(*yielded));
  // A body with no `return` at all stands in for code elsewhere.
  if (!returns) result.Join({kForeign});
  const NodeId body = tree.Last(function.node);
  if (returns && !tree.Is(tree.Last(body), Kind::kReturn)) {
    const Flow& flow = function.module->FlowOf(function.node);
    if (flow.Reaches(flow.Before(tree.First(body)), flow.After(tree.Last(body))))
      result.Join({kNone});
  }
  return Declared(evaluator, std::move(result),
                  function.At(tree.Child(function.node, Field::kAnnotation)));
}

}  // namespace irtool::evaluate
