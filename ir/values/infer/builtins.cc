#include "ir/values/infer/builtins.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"
#include "ir/values/classes.h"
#include "ir/values/infer/expressions.h"
#include "ir/values/semantics.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

Value Super(Evaluator& evaluator, Ref call) {
  const Ref owner = call.At(ClassOf(call.tree(), call.module->names().FrameOf(call.node)));
  if (owner.node == kNoNode) return {kLost};
  const Lineage lineage = LineageOf(evaluator, owner);
  // In a subclass with several bases, the next class may be a sibling.
  const Uses& family =
      evaluator.AskUses(About::kFamily, owner, static_cast<uint32_t>(Object::Role::kSelf));
  const bool is_mixin = std::ranges::any_of(family, [&](const Use& relative) {
    return relative.is_open() ||
           (relative.ref != owner && LineageOf(evaluator, relative.ref).forks);
  });
  if (lineage.forks || is_mixin) return {kLost};
  if (lineage.classes.size() > 1)
    return Value::Of({Object::Role::kInstance, {}, lineage.classes[1]});
  if (lineage.library_bases.size() == 1 && library::MakesOperators(lineage.library_bases[0]))
    return Value::Of({Object::Role::kOperator, lineage.library_bases[0], call});
  return {lineage.has_unknown_base ? kLost : kForeign};
}

}  // namespace

Value CallBuiltin(Evaluator& evaluator, std::string_view name, Ref call) {
  const Tree& tree = call.tree();
  if (name == "super") return Super(evaluator, call);
  if (name == "len" || name == "int" || name == "id") return {kInt};
  if (name == "float") return {kFloat};
  if (Words{"bool isinstance issubclass hasattr callable any all"}.Contains(name)) return {kBool};
  if (Words{"str repr format input"}.Contains(name)) return {kStr};
  if (name == "range") return Value::Container(kList, {kInt});
  if (Words{"open bytes slice divmod"}.Contains(name)) return {kForeign};

  std::vector<Ref> given;
  Value named;
  for (const NodeId argument : Arguments(tree, call.node)) {
    if (IsUnpacking(tree, argument)) return {kLost};
    if (!tree.Is(argument, Kind::kKeyword)) {
      given.push_back(call.At(argument));
    } else if (name == "dict" || name == "OrderedDict" || tree.Name(argument) == "default" ||
               tree.Name(argument) == "start") {
      named.Join(evaluator.Of(call.At(argument)));
    }
  }
  if (name == "dict" || name == "OrderedDict") {
    const Value pairs = given.empty() ? Value() : evaluator.Of(given[0]);
    return Value::Container(
        kDict, named.Join(pairs.Only(kDict).Item()).Join(pairs.Without(kDict).Item().Item(1)));
  }
  const Sorts sequence = name == "tuple" ? kTuple : kList;
  if (given.empty())
    return Words{"list tuple set"}.Contains(name) ? Value::Container(sequence, {}) : Value{kLost};

  const Value& first = evaluator.Of(given[0]);
  if (Words{"list tuple set sorted reversed iter"}.Contains(name))
    return Value::Container(sequence, first.Element());
  if (name == "enumerate") return Value::Container(kList, Value::Tuple({{kInt}, first.Element()}));
  if (name == "zip") {
    std::vector<Value> items;
    items.reserve(given.size());
    for (const Ref each : given) items.push_back(evaluator.Of(each).Element());
    return Value::Container(kList, Value::Tuple(std::move(items)));
  }
  if (name == "copy" || name == "deepcopy") return first;
  if (name == "abs") return Combine(first, Variant::kMult, {kInt});
  if (name == "round")
    return first.is_number() ? Value{kInt | kFloat} : Value{first.sorts != 0 ? kForeign : 0};
  if (name == "next")
    return first.Element().Join(given.size() > 1 ? evaluator.Of(given[1]) : Value());
  if (name == "max" || name == "min") {
    for (const Ref each : given)
      named.Join(given.size() == 1 ? first.Element() : evaluator.Of(each));
    return named;
  }
  if (name == "sum" && given.size() == 1 && named.sorts == 0)
    return Combine({kInt}, Variant::kAdd, first.Element()).Join({kInt});
  if (const auto attribute = given.size() > 1 ? StringLiteral(tree, given[1].node) : std::nullopt;
      attribute && name == "getattr")
    return Attribute(evaluator, first, *attribute, call)
        .Join(given.size() > 2 ? evaluator.Of(given[2]) : Value());
  return {kLost};
}

Value CallContainerMethod(Evaluator& evaluator, const Value& container, std::string_view name,
                          Ref call) {
  const Tree& tree = call.tree();
  Value result;
  if (container.MayBe(kStr))
    result = {Words{"is starts ends find rfind index rindex count"}.HasPrefixOf(name) ? kInt | kBool
                                                                                      : kStr};
  if (!container.MayBe(kContainer)) return result;
  Value item = container.Only(kContainer).Item();
  if (name == "get" || name == "pop" || name == "setdefault") {
    const NodeId fallback = tree.Next(tree.Next(tree.First(call.node)));
    return result.Join(item).Join(fallback != kNoNode ? evaluator.Of(call.At(fallback))
                                                      : Value{name != "pop" ? kNone : 0});
  }
  if (name == "copy")
    return result.Join(Value::Container(container.sorts & kContainer, std::move(item)));
  if (name == "values") return result.Join(Value::Container(kList, std::move(item)));
  if (name == "items")
    return result.Join(Value::Container(kList, Value::Tuple({{kForeign}, std::move(item)})));
  if (name == "keys") return result.Join(Value::Container(kList, {kForeign}));
  const bool gives_self =
      container.Is(kLayers) &&
      operators::Member(Framework::kNone, operators::Form::kLayerMethod, name).gives ==
          Gives::kSelf;
  return gives_self ? container : result.Join({kLost});
}

}  // namespace irtool::evaluate
