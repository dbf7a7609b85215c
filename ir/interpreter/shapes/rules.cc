#include "ir/interpreter/shapes/rules.h"

#include <algorithm>

#include "ir/interpreter/join.h"
#include "ir/interpreter/language.h"
#include "ir/interpreter/library/sources.h"
#include "ir/interpreter/paths.h"
#include "ir/interpreter/shapes/applying.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

using Form = Operation::Form;

// PyTorch's rules, which the others share some of. A module is read only if it has the name.
constexpr std::pair<std::string_view, std::string_view> kRuleClasses[] = {
    {"_factories", "Factories"},  {"_pointwise", "Pointwise"}, {"_layout", "Layout"},
    {"_products", "Products"},    {"_windows", "Windows"},     {"_indexing", "Indexing"},
    {"_reductions", "Reductions"}};
constexpr Words kReshapingInPlace{"squeeze_ unsqueeze_ transpose_ t_ swapaxes_"};

Datum MemberOf(Machine& m, std::string_view module, std::string_view cls, std::string_view name) {
  const Datum found = StandIn(m, module, cls)->attributes->table().Get(m.Intern(name));
  return found.Is(Type::kFunction) || found.Is(Type::kStr) ? found : Datum();
}

Datum RuleNamed(Machine& m, Framework framework, const std::string& name) {
  const auto key = std::pair(static_cast<int>(framework), m.Intern(name));
  if (const auto known = m.shapes.rules.find(key); known != m.shapes.rules.end())
    return known->second;
  Datum rule;
  if (framework == Framework::kTorch) {
    for (const auto& [module, cls] : kRuleClasses) {
      if (!rule && SourceOfStandIn(module)->find(name) != name.npos)
        rule = MemberOf(m, module, cls, name);
    }
  } else {
    const bool is_numpy = framework == Framework::kNumPy;
    const auto own = [&](std::string_view member) {
      return MemberOf(m, is_numpy ? "_numpy_rules" : "_mindspore_rules",
                      is_numpy ? "NumPy" : "MindSpore", member);
    };
    rule = Words(own("SHARED").text()).Contains(name) ? RuleNamed(m, Framework::kTorch, name)
                                                      : own(name);
  }
  return m.shapes.rules[key] = rule.Is(Type::kFunction) ? rule : Datum();
}

Framework FrameworkOf(Sorts sorts) {
  if ((sorts & sort::kAnyTensor) != 0) return Framework::kMindSpore;
  return sorts == sort::kArray ? Framework::kNumPy : Framework::kTorch;
}

Sorts SortsIn(Framework framework) {
  if (framework == Framework::kNumPy) return sort::kArray;
  return framework == Framework::kMindSpore ? sort::kTensor : sort::kTorchTensor;
}

// An operation's rule, and what it is to get.
struct Plan {
  Framework framework = Framework::kNone;
  std::string name;
  Operator row = operators::Unlisted();
  Arguments arguments;
  Datum rule;
};

void UsePointwise(Machine& m, Plan& plan) {
  const DtypeRule dtype = plan.row.dtype;
  const char* word = dtype == DtypeRule::kPromote ? "promote" : "";
  if (dtype == DtypeRule::kSame || dtype == DtypeRule::kBool)
    word = dtype == DtypeRule::kSame ? "same" : "bool";
  // An activation's other arguments are settings.
  if (plan.row.rank == RankRule::kSame || plan.row.family == Family::kDropout)
    plan.arguments =
        Passing({plan.arguments.size() > 0 ? plan.arguments.At(0) : m.Unknown(sort::kLost)});
  plan.arguments.Prepend(m.Text(word));
  plan.arguments.Prepend(m.Text(Lowered(plan.name)));
  plan.rule = StandIn(m, "_pointwise", "pointwise");
}

Plan PlanOperator(const Operation& operation) {
  Plan plan{.arguments = operation.arguments};
  for (const Datum each : operation.arguments.All()) {
    if (TensorFacts(each) && (plan.framework == Framework::kNone || each->sorts != sort::kArray))
      plan.framework = FrameworkOf(each->sorts);
  }
  const Variant sign = operation.sign;
  if (plan.framework == Framework::kNone || sign == Variant::kNot) return {};
  const auto is_none = [](Datum each) { return each.Is(Type::kNone) || each.Is(Type::kStr); };
  if (std::ranges::any_of(plan.arguments.All(), is_none)) return {};
  plan.name = sign == Variant::kMatMult ? "matmul" : (sign == Variant::kDiv ? "div" : "add");
  plan.row = operators::Member(Framework::kTorch, operators::Form::kMethod,
                               sign >= Variant::kEq ? "eq" : plan.name);
  return plan;
}

Plan PlanCall(Machine& m, const Operation& operation) {
  const Datum callee = operation.subject;
  const bool is_primitive = LayerKindOf(callee) == LayerKind::kOperator && callee->cls->is_stand_in;
  if (!callee.Is(Type::kLibrary) && !is_primitive) return {};
  const std::string dotted = is_primitive ? DottedNameOf(m, callee->cls) : *callee->name;
  const library::Home home = library::HomeOf(dotted);
  Plan plan{home.framework, std::string(library::LastPart(dotted)), operators::Named(dotted),
            operation.arguments};
  if (!home.shares_names && home.module != "numpy" && !plan.name.ends_with('_'))
    plan.name.insert(0, std::string(home.module) + "_");
  if (home.module == "mint" || home.module == "numpy") {
    const Framework like = home.module == "mint" ? Framework::kTorch : Framework::kNumPy;
    // MindSpore's NumPy has other defaults for dtypes.
    if (like == Framework::kNumPy && plan.row.Has(Trait::kMakes) &&
        !plan.arguments.Keyword("dtype"))
      plan.arguments.keywords.emplace_back(m.Intern("dtype"), m.Unknown(sort::kDtype));
    plan.rule = RuleNamed(m, like, plan.name);
    if (!plan.rule && !plan.row.Has(Trait::kEach)) plan.name.clear();
  }
  if (is_primitive && plan.row.family == Family::kDropout) return {};  // It also gives its mask.
  if (!is_primitive || plan.row.Has(Trait::kEach)) return plan;
  const Datum maker = callee->origin ? RuleNamed(m, plan.framework, plan.name) : Datum();
  plan.rule = maker ? RuleFrom(m, maker, callee->origin->arguments) : maker;
  if (!plan.rule) plan.name.clear();
  return plan;
}

Plan PlanMember(Machine& m, const Operation& operation) {
  const Datum subject = operation.subject;
  // Whatever else a network's data may be, it is a tensor where it is reshaped.
  const bool is_telling = Flows(subject) && operation.form == Form::kMethod &&
                          Words{"view reshape"}.Contains(operation.name);
  if (!TensorFacts(subject) && !is_telling) return {};
  Plan plan{FrameworkOf(subject->sorts), std::string(operation.name), {}, operation.arguments};
  plan.arguments.Prepend(subject);
  if (operation.form == Form::kMethod) {
    plan.row =
        operators::Member(plan.framework == Framework::kNumPy ? Framework::kTorch : plan.framework,
                          operators::Form::kMethod, operation.name);
    if (kReshapingInPlace.Contains(plan.name)) plan.name.pop_back();
    plan.rule = RuleNamed(m, plan.framework, "method_" + plan.name);
  } else if (operation.form == Form::kAttribute) {
    plan.name.insert(0, "get_");
  } else {
    plan.name = operation.form == Form::kItem
                    ? "getitem"
                    : (operation.form == Form::kElement ? "element" : "setitem");
  }
  return plan;
}

// Whether an operation that has no rule may hold a matrix product.
bool MayCost(Machine& m, const Operation& operation, const Plan& plan) {
  if (operation.form == Form::kOperator) return operation.sign == Variant::kMatMult;
  if (operation.form > Form::kMethod) return false;
  Data operands = operation.arguments.All();
  operands.push_back(operation.subject);
  const auto is_tensor = [](Datum each) {
    return TensorFacts(each) || Flows(each) || IsLayer(each);
  };
  if (std::ranges::none_of(operands, [&](Datum each) {
        return is_tensor(each) ||
               (each.is_object() && std::ranges::any_of(each->items(), is_tensor));
      }))
    return (SortsOf(operation.subject) & sort::kCell) != 0;
  if (plan.name.starts_with("_check") || plan.name.starts_with("_assert") ||
      plan.name.starts_with("_dynamo_mark"))
    return false;
  const bool is_named = operation.form == Form::kMethod || plan.framework != Framework::kNone;
  if (!is_named && operation.subject.Is(Type::kLibrary))
    return !IsFromKnownLibrary(m, operation.subject) ||
           library::IsTorchPackage(library::Package(*operation.subject->name));
  const Operator row =
      operation.form == Form::kMethod
          ? operators::Member(Framework::kTorch, operators::Form::kMethod, operation.name)
          : plan.row;
  const bool is_listed = operators::IsListed(row) && !row.Has(Trait::kUnseen);
  return !is_named || !is_listed ||
         (row.family >= Family::kConvolution && row.family <= Family::kAttention) ||
         Words{"tensordot inner kron matrix_power cdist"}.Contains(plan.name);
}

// `nn.Parameter(data)` is one even if nothing is known of its data.
Datum NewParameter(Machine& m, const Plan& plan) {
  const Data given = plan.arguments.All();
  const Datum data = given.empty() ? Datum() : AsTensor(m, given[0]);
  const Facts* facts =
      data.is_number() ? m.heap.facts.Keep({Facts::Of::kTensor}) : TensorFacts(data);
  const Datum parameter = NewTensor(
      m, plan.framework == Framework::kTorch ? sort::kTorchTensor : sort::kParameter, facts);
  parameter->contents.is_parameter = true;
  return parameter;
}

// In place. The tensors of that shape from which it was made may be the very same one.
void Reshape(Machine& m, Datum tensor, const Facts* facts) {
  const Facts* old = std::exchange(m.heap.Write(tensor.object()).facts, facts);
  while (tensor->making != nullptr && !tensor->making->operands.empty()) {
    tensor = tensor->making->operands[0];
    if (TensorFacts(tensor) != old || IsParameter(tensor)) return;
    m.heap.Write(tensor.object()).facts = m.heap.facts.Common(old, facts);
  }
}

// Whether the user's class replaces a step of the framework's, such as `_conv_forward`.
bool OverridesStep(Machine& m, Datum layer, Datum base) {
  const Datum steps = base->attributes->table().Get(m.Intern("_unmodelled"));
  const auto is_step = [&](const Entry& entry) {
    return entry.key.Is(Type::kStr) && entry.key.text().starts_with('_') &&
           Words(steps.text()).Contains(entry.key.text());
  };
  return steps.Is(Type::kStr) && std::ranges::any_of(layer->cls->items(), [&](Datum cls) {
           return !cls->is_stand_in && cls->attributes != nullptr &&
                  std::ranges::any_of(cls->attributes->table().entries(), is_step);
         });
}

Datum Follow(Machine& m, const Operation& operation, Plan& plan) {
  if (plan.row.gives == Gives::kParameter && operation.form == Form::kCall)
    return NewParameter(m, plan);
  const Datum first = plan.arguments.At(0);
  if (!plan.rule && plan.name.ends_with('_') && !plan.name.ends_with("__") && TensorFacts(first)) {
    if (Words{"resize_ resize_as_ set_ as_strided_"}.Contains(plan.name))
      Reshape(m, first, nullptr);
    if (Words{"addmm_ addmv_ baddbmm_ addbmm_"}.Contains(plan.name)) return {};
    return m.observer == nullptr ? first : NewTensor(m, first->sorts, first->contents.facts);
  }
  if (!plan.rule && plan.row.Has(Trait::kEach)) UsePointwise(m, plan);
  if (!plan.rule) plan.rule = RuleNamed(m, plan.framework, plan.name);
  if (!plan.rule) return {};

  const bool gives_array = Words{"numpy asnumpy"}.Contains(operation.name);
  const Application application{plan.rule, operation,
                                gives_array ? sort::kArray : SortsIn(plan.framework)};
  Datum result = Apply(m, application, plan.arguments);
  if (operation.is_in_place && plan.framework == Framework::kTorch &&
      TensorFacts(operation.subject)) {
    const Application check{StandIn(m, "_pointwise", "in_place"), operation, application.sorts};
    if (result) result = Apply(m, check, Passing({result, operation.subject}));
    if (m.observer == nullptr && operation.subject->contents.is_parameter) return operation.subject;
  }
  if (operation.form == Form::kMethod && kReshapingInPlace.Contains(operation.name))
    Reshape(m, operation.subject, TensorFacts(result));
  // A cast that changes nothing gives the parameter itself.
  if (m.observer == nullptr && TensorFacts(result) != nullptr &&
      TensorFacts(result) == TensorFacts(first) &&
      Words{"to float cpu contiguous type"}.Contains(operation.name))
    return first;
  return result;
}

Datum Unknowable(Machine& m, bool may_cost) {
  if (may_cost) SetCost(m, m.shapes.last_cost = m.Unknown(sort::kInt));
  return {};
}

}  // namespace

Datum Infer(Machine& m, const Operation& operation) {
  m.shapes.last_cost = Int(0);
  if (operation.form == Form::kLayer)
    return m.observer == nullptr ? InferLayer(m, operation.subject, operation.arguments) : Datum();
  if (operation.form == Form::kOperator) {
    const Datum left = operation.arguments.At(0);
    const Datum right = operation.arguments.At(1);
    if (IsNamedSize(left) && !right)
      return operation.sign == Variant::kUSub ? CalculateSizes(m, Int(0), Variant::kSub, left)
                                              : Datum();
    if (const Datum size = IsNamedSize(left) || IsNamedSize(right)
                               ? CalculateSizes(m, left, operation.sign, right)
                               : Datum())
      return size;
  }
  Plan plan = operation.form == Form::kOperator ? PlanOperator(operation)
              : operation.form == Form::kCall   ? PlanCall(m, operation)
                                                : PlanMember(m, operation);
  const Datum result = plan.framework != Framework::kNone ? Follow(m, operation, plan) : Datum();
  // What is written into takes the result's shape.
  if (const Datum out = operation.arguments.Keyword("out"); out.is_object()) {
    for (const Datum each : out.is_sequence() ? out->items() : Data{out}) {
      if (TensorFacts(each) != nullptr) m.heap.Write(each.object()).facts = TensorFacts(result);
    }
  }
  return result ? result : Unknowable(m, MayCost(m, operation, plan));
}

Datum InferByName(Machine& m, std::string_view name, const Arguments& arguments) {
  const Operation operation{Form::kMethod, arguments.At(0), name, arguments.After(1)};
  return Apply(m,
               {RuleNamed(m, Framework::kTorch, std::string(name)), operation, sort::kTorchTensor},
               arguments);
}

Datum InferLayer(Machine& m, Datum layer, const Arguments& arguments) {
  if (!IsLayer(layer) || layer->contents.lost.module != nullptr) return Unknowable(m, true);
  const Datum base =
      *std::ranges::find_if(layer->cls->items(), [](Datum cls) { return cls->is_stand_in; });
  if (OverridesStep(m, layer, base)) return Unknowable(m, true);
  const std::string dotted = DottedNameOf(m, base);
  const library::Home home = library::HomeOf(dotted);
  const Scoped muted(m.muted, m.observer != nullptr ? m.observer : m.muted);
  const Scoped observer(m.observer, nullptr);
  const Scoped running(m.shapes.layer, m.shapes.layer ? m.shapes.layer : layer);

  const Operator& row = operators::Named(dotted);
  Datum result;
  if (row.Has(Trait::kEach)) {
    Plan plan{home.framework, *base->name, row, arguments};
    UsePointwise(m, plan);
    const Operation operation{Form::kLayer, layer, {}, arguments};
    result = Apply(m, {plan.rule, operation, SortsIn(home.framework)}, plan.arguments);
  } else if (const Datum call =
                 MemberOf(m,
                          home.module == "nn" && home.framework == Framework::kMindSpore
                              ? "_mindspore_layers"
                              : "_torch_layers",
                          "Calls", *base->name)) {
    Arguments all = arguments;
    all.Prepend(layer);
    result = Catching(m, "Exception", [&] { return Call(m, call, all); });
  }
  if (!MayBeAbsent(result)) return HoldsTensor(result) ? result : Datum();
  return Unknowable(m, !library::IsStateless(dotted) || !operators::IsListed(row));
}

bool HoldsTensor(Datum inferred) {
  if (inferred.Is(Type::kUnknown)) return (inferred->sorts & sort::kTyped & ~sort::kDtype) != 0;
  return inferred.is_sequence() && std::ranges::any_of(inferred->items(), HoldsTensor);
}

Datum Dressed(Machine& m, Datum inferred, Datum drawn) {
  if (!HoldsTensor(inferred) || !Flows(drawn)) return inferred;
  if (inferred.Is(Type::kUnknown)) {
    drawn->sorts = inferred->sorts;
    drawn->contents.facts = inferred->contents.facts;
    drawn->making = inferred->making;
    return drawn;
  }
  const Datum parts = m.Sequence(inferred.type, inferred->contents.items);
  parts->cls = inferred->cls;
  int position = 0;
  for (Datum& part : parts->contents.items.values) {
    const Datum own = m.Unknown(drawn->sorts);
    own->name = drawn->name;
    own->base = drawn->base;
    own->contents.outlets = drawn->contents.outlets;
    for (Outlet& outlet : own->contents.outlets)
      outlet.part = outlet.part == Outlet::kWhole ? position : Outlet::kDerived;
    part = Dressed(m, part, own);
    ++position;
  }
  return parts;
}

}  // namespace irtool::interpreter
