// Values that are not known, and code that is not followed. The operator table and the solver's
// semantics say what comes of them.
#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/rules.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/interpreter/surroundings.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "ir/values/semantics.h"

namespace irtool::interpreter {
namespace {

using Form = Operation::Form;

// These only look at what they are given.
constexpr Words kObservingPackages{
    "inspect typing typing_extensions sys importlib PIL matplotlib yaml packaging"};

bool IsKnownLibrary(Machine& m, std::string_view package) {
  return library::IsKnownPackage(package) || library::IsStandardModule(package) ||
         kObservingPackages.Contains(package) || package == "builtins" || package == "math" ||
         m.standard_packages.contains(package);
}

Operands OperandsOf(const Operation& operation) {
  Operands operands{.is_unclear = !operation.arguments.is_exact()};
  if (operation.form != Form::kCall) operands.positional.push_back({SortsOf(operation.subject)});
  for (const Datum each : operation.arguments.positional.values)
    operands.positional.push_back({SortsOf(each)});
  for (const auto& [name, value] : operation.arguments.keywords)
    operands.keywords.emplace_back(*name, Value{SortsOf(value)});
  return operands;
}

// What the solver would follow further is only "from outside" here.
Sorts FromRow(const Operator& row, Framework framework, const Operation& operation) {
  const Sorts sorts = Apply(row, framework, OperandsOf(operation)).sorts;
  return sorts == 0 || (sorts & sort::kLost) != 0 ? (sorts & ~sort::kLost) | sort::kForeign : sorts;
}

bool HoldsLayer(const Data& values) {
  return std::ranges::any_of(values, [](Datum value) {
    return IsLayer(value) || (value.Is(Type::kClass) && value->layer_kind >= LayerKind::kLayer) ||
           ((value.is_sequence() || value.Is(Type::kChoice)) &&
            std::ranges::any_of(value->items(), IsLayer));
  });
}

// Absent if library/ does not work it out.
Datum CallOnNumbers(Machine& m, const std::string& dotted, Arguments arguments) {
  const std::string_view package = library::Package(dotted);
  const Datum first = arguments.At(0);
  const bool is_plain = first.is_number() || first.is_sequence() ||
                        (first.Is(Type::kInstance) && first->cls->is_stand_in && !IsLayer(first));
  if (m.observer != nullptr || !is_plain || !arguments.is_exact() ||
      !library::HomeOf(dotted).shares_names || dotted.find(".nn.") != dotted.npos)
    return {};
  const Datum function =
      StandIn(m, "_vectors", "FUNCTIONS")->table().Get(m.Intern(library::LastPart(dotted)));
  if (!function) return {};
  arguments.Prepend(m.Text(package));
  const Datum result = Catching(m, "Exception", [&] { return Call(m, function, arguments); });
  const Data all = Alternatives(result);
  return MayBeAbsent(result) || std::ranges::count(all, Builtin(m, "NotImplemented")) > 0 ? Datum()
                                                                                          : result;
}

Datum CallLibrary(Machine& m, const Operation& operation) {
  const std::string& dotted = *operation.subject->name;
  const Data values = operation.arguments.All();
  if (!IsFromKnownLibrary(m, operation.subject)) {
    const Datum made = Lose(m, values);
    if (library::IsClassName(dotted)) made->name = operation.subject->name;
    made->origin = std::make_unique<Origin>(Origin{operation.arguments, {m.site}});
    return made;
  }
  const Framework framework = library::HomeOf(dotted).framework;
  const std::string_view package = library::Package(dotted);
  const Operator& row = operators::Named(dotted);
  const bool is_frameworks = package == "mindspore" || library::IsTorchPackage(package);
  if (is_frameworks && HoldsLayer(values) && !row.Has(Trait::kActs) && !row.Has(Trait::kDerives)) {
    const Datum made = Lose(m, values);
    made->origin = std::make_unique<Origin>(Origin{operation.arguments, {m.site}});
    return made;
  }
  const Datum first = operation.arguments.At(0);
  if (first.Is(Type::kInstance) && *first->cls->name == "Vector" && first->cls->is_stand_in &&
      (row.Has(Trait::kWrites) || dotted.ends_with('_')))
    SetItem(m, first, None(), None());
  if (operators::IsListed(row) && framework != Framework::kNone)
    return m.Unknown(FromRow(row, framework, operation));
  if (is_frameworks)
    return m.Unknown(sort::kForeign |
                     (package == "torchvision" || dotted.ends_with("load") ? sort::kCell : 0));
  const bool changes = dotted.ends_with(".shuffle") || Words{"heapq bisect"}.Contains(package) ||
                       (UnlistedResult(dotted).MayBe(sort::kLost) &&
                        !kObservingPackages.Contains(package) && package != "random");
  if (changes) return Lose(m, values);
  const auto is_container = [](Datum each) {
    return each.type >= Type::kTuple && each.type <= Type::kSet;
  };
  return m.Unknown(package == "random" && std::ranges::any_of(values, is_container)
                       ? sort::kLost | sort::kCell
                       : sort::kForeign);
}

Sorts SortsOfMember(const Operation& operation) {
  const Sorts owner = SortsOf(operation.subject);
  if ((owner & sort::kLost) != 0) return sort::kLost;
  if ((owner & ~(sort::kTyped | sort::kGuessed | sort::kNone)) != 0 || (owner & sort::kDtype) != 0)
    return sort::kForeign;
  const Framework framework =
      (owner & sort::kAnyTensor) != 0 ? Framework::kMindSpore : Framework::kTorch;
  const Operator row = operators::Member(
      framework,
      operation.form == Form::kMethod ? operators::Form::kMethod : operators::Form::kAttribute,
      operation.name);
  return operators::IsListed(row) && (owner & sort::kArray) == 0
             ? FromRow(row, framework, operation)
             : sort::kForeign;
}

Datum Result(Machine& m, const Operation& operation) {
  const Datum subject = operation.subject;
  const Sorts sorts =
      subject.Is(Type::kInstance) ? (subject->cls->sorts != 0 ? sort::kLost : sort::kForeign)
      : subject.Is(Type::kLibrary) && !IsFromKnownLibrary(m, subject) ? sort::kLost
                                                                      : SortsOf(subject);
  const bool is_lost = (sorts & sort::kLost) != 0 && !Flows(subject);
  if (operation.form != Form::kAttribute && operation.form != Form::kElement)
    MayRaise(m, subject, is_lost && operation.form <= Form::kMethod);
  switch (operation.form) {
    case Form::kCall:
      if (subject.Is(Type::kLibrary)) return CallLibrary(m, operation);
      if (is_lost) return Lose(m, operation.arguments.All());
      if (subject.Is(Type::kUnknown) && (subject->sorts & sort::kCell) != 0 &&
          subject->name != nullptr)
        return Lose(m, operation.arguments.All());
      if (subject.Is(Type::kUnknown) && subject->name == nullptr)
        return m.Unknown(sort::kForeign | sort::kCell);
      return m.Unknown(LayerKindOf(subject) == LayerKind::kOperator
                           ? FromRow(operators::Named(DottedNameOf(m, subject->cls)),
                                     Framework::kMindSpore, operation)
                           : sort::kForeign);
    case Form::kMethod:
      if (!is_lost) return m.Unknown(SortsOfMember(operation));
      if (operators::IsListed(
              operators::Member(Framework::kTorch, operators::Form::kMethod, operation.name)))
        return m.Unknown(sorts);
      return Lose(m, operation.arguments.All());
    case Form::kAttribute:
      return m.Unknown(SortsOfMember(operation));
    case Form::kOperator: {
      const Value left{SortsOf(operation.arguments.At(0))};
      const Value right{operation.arguments.size() > 1 ? SortsOf(operation.arguments.At(1))
                                                       : sort::kInt};
      const Variant sign = operation.arguments.size() > 1 ? operation.sign : Variant::kMult;
      const Sorts result = Combine(left, sign, right).sorts & ~sort::kCell;
      return m.Unknown(result != 0 ? result : sort::kForeign);
    }
    case Form::kStoreItem:
      if (is_lost) Escape(m, operation.arguments.At(1));
      return m.Unknown(sorts);
    case Form::kItem:
    case Form::kElement:
      return m.Unknown(
          (sorts & (sort::kLost | sort::kCell | sort::kTorchTensor | sort::kTensor | sort::kStr |
                    sort::kGuessed)) |
          ((sorts & ~(sort::kTorchTensor | sort::kTensor | sort::kStr | sort::kNone)) != 0 ||
                   sorts == sort::kNone
               ? sort::kForeign
               : 0));
    case Form::kLayer:
      break;
  }
  return m.Unknown(sort::kGuessed);
}

}  // namespace

bool IsFromKnownLibrary(Machine& m, Datum datum) {
  if (datum.Is(Type::kLibrary)) return IsKnownLibrary(m, library::Package(*datum->name));
  return (SortsOf(datum) & sort::kLost) == 0;
}

bool IsSurelyThere(Datum name) {
  const std::string& dotted = *name->name;
  return operators::IsListed(operators::Named(dotted)) || DtypeNamed(dotted).sorts != 0 ||
         (library::IsKnownPackage(library::Package(dotted)) &&
          (library::IsClassName(dotted) || dotted.find('.') == dotted.npos));
}

Datum Operate(Machine& m, const Operation& operation) {
  if (const Datum answer = AskOfSurroundings(m, operation)) return answer;
  if (operation.form == Operation::Form::kCall && operation.subject.Is(Type::kLibrary)) {
    if (const Datum known = CallOnNumbers(m, *operation.subject->name, operation.arguments))
      return known;
  }
  if (const Datum inferred = FollowsShapes(m) ? Infer(m, operation) : Datum()) {
    // Shapes that fit do not rule out another error, such as that of a `view` of a transpose.
    if (HoldsTensor(inferred) && Flows(operation.subject)) MayRaise(m, operation.subject, false);
    if (m.observer == nullptr || !HoldsTensor(inferred)) return inferred;
    return Dressed(m, inferred,
                   m.observer->Operate(operation, m.Unknown(SortsOf(inferred) & sort::kTyped)));
  }
  const Datum result = Result(m, operation);
  // The doubt goes back to where the first of its causes arose.
  Data causes = operation.form == Operation::Form::kOperator ? operation.arguments.All()
                                                             : Data{operation.subject};
  for (const Datum cause : causes) {
    if (cause.Is(Type::kUnknown) && cause->site.module != nullptr) result->site = cause->site;
  }
  if (operation.form == Operation::Form::kCall && !result->origin &&
      (result->sorts & sort::kCell) != 0)
    result->origin = std::make_unique<Origin>(Origin{operation.arguments, {m.site}});
  return m.observer != nullptr ? m.observer->Operate(operation, result) : result;
}

Object* OpaqueClass(Machine& m, const std::string& dotted, const Data& bases) {
  Object*& known = m.named["class " + dotted];
  if (known != nullptr) return known;
  const Heap::Timeless timeless(m.heap);
  const Scoped defining(m.defining, nullptr);
  Object* members = m.New(Type::kDict);
  const size_t dot = dotted.rfind('.');
  members->contents.table.Set(m.Intern("__module__"),
                              m.Text(dotted.substr(0, dot == dotted.npos ? 0 : dot)));
  known =
      MakeClass(m, m.ClassOf(Type::kClass), m.Intern(library::LastPart(dotted)), bases, members, {})
          .object();
  known->site = {};
  known->is_stand_in = known->is_open = true;
  known->sorts = IsKnownLibrary(m, library::Package(dotted)) ? 0 : sort::kLost;
  return known;
}

Datum LibraryName(Machine& m, const std::string& dotted) {
  if (const auto known = m.named.find(dotted); known != m.named.end() && known->second != nullptr)
    return known->second;
  if (Object* module = StandIn(m, dotted)) return module;
  if (dotted.ends_with("numpy.newaxis") || dotted == "torch.newaxis") return None();
  const size_t dot = dotted.rfind('.');
  std::string_view last = library::LastPart(dotted);
  if (Object* module =
          dot != dotted.npos ? StandIn(m, std::string_view(dotted).substr(0, dot)) : nullptr) {
    if (const Datum own = FindGlobal(m, module, m.Intern(last))) return own;
  }
  if (last.starts_with('_')) last.remove_prefix(1);
  // A framework's inner modules keep their names, so that what is in them can be found.
  const library::Home home = library::HomeOf(dotted);
  const bool is_class =
      library::IsClassName(last) && home.shares_names && dotted.find(".attention.") == dotted.npos;
  if (is_class || dotted.starts_with("mindspore.ops.functional.")) {
    if (const std::string canonical = library::Canonical(dotted); canonical != dotted)
      return LibraryName(m, canonical);
  }
  if (is_class && library::MakesOperators(dotted) && last != "Buffer" &&
      !last.starts_with("Uninitialized")) {
    if (home.module == "ops")
      return OpaqueClass(m, dotted, {StandIn(m, "mindspore.ops", "Primitive")});
    if (library::IsCellClass(dotted))
      return OpaqueClass(m, dotted, {StandIn(m, "mindspore.nn", "Cell")});
    if (home.framework == Framework::kTorch)
      return OpaqueClass(m, dotted, {StandIn(m, "torch.nn", "Module")});
  }
  const Heap::Timeless timeless(m.heap);
  Object* name = m.heap.New(Type::kLibrary, nullptr);
  name->name = m.Intern(dotted);
  return m.named[dotted] = name;
}

}  // namespace irtool::interpreter
