#include "ir/interpreter/shapes/applying.h"

#include <algorithm>

#include "ir/interpreter/join.h"
#include "ir/interpreter/language.h"
#include "ir/interpreter/paths.h"
#include "ir/interpreter/shapes/mismatch.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

constexpr int kDeepestNesting = 6;

Name UsualKeyword(Machine& m, Name keyword) {
  if (*keyword == "axis") return m.Intern("dim");
  if (Words{"keepdims keep_dims"}.Contains(*keyword)) return m.Intern("keepdim");
  return Words{"input input_x"}.Contains(*keyword) ? m.Intern("x") : keyword;
}

// A rule's arguments, with a form for each tensor.
class Translation {
 public:
  Translation(Machine& m, Datum rule, const Arguments& given) : m_(m), key_{rule} {
    is_repeatable_ = given.is_exact();
    arguments_ = given;
    for (Datum& each : arguments_.positional.values) each = Translate(each, 0);
    std::erase_if(arguments_.keywords, [](const auto& keyword) {
      return Words{"device requires_grad non_blocking memory_format out"}.Contains(*keyword.first);
    });
    for (auto& [name, value] : arguments_.keywords) {
      key_.emplace_back(name = UsualKeyword(m, name));
      value = Translate(value, 0);
    }
  }

  const Arguments& arguments() const { return arguments_; }
  Data& tensors() { return tensors_; }
  // Null if equal keys may stand for different arguments.
  const Data* key() const { return is_repeatable_ ? &key_ : nullptr; }

 private:
  Datum Translate(Datum datum, int depth) {
    datum = AsTensor(m_, Plain(datum));
    if (datum.is_sequence() || datum.Is(Type::kChoice)) return TranslateAll(datum, depth);
    constexpr Sorts kPlain =
        sort::kNumber | sort::kNone | sort::kStr | sort::kDevice | sort::kDtype;
    if (datum.Is(Type::kUnknown) && (datum->sorts & ~kPlain) != 0) {
      Facts facts = TensorFacts(datum) != nullptr ? *TensorFacts(datum) : Facts();
      if (m_.shapes.doubts_dtypes && facts.dtype != nullptr &&
          facts.dtype->find("float") != std::string::npos)
        facts.dtype = nullptr;
      tensors_.push_back(datum);
      datum = FormOf(m_, m_.heap.facts.Keep(std::move(facts)));
    }
    const bool is_blank = datum.Is(Type::kUnknown) && !IsNamedSize(datum);
    is_repeatable_ &= !datum.Is(Type::kDict) && !datum.Is(Type::kGenerator);
    key_.push_back(is_blank ? Datum(Type::kUnknown, datum->sorts) : datum);
    // A number that data reaches must not draw anything.
    return is_blank ? m_.Unknown(datum->sorts) : datum;
  }

  Datum TranslateAll(Datum all, int depth) {
    constexpr size_t kLongest = 4096;
    if (depth > kDeepestNesting || all->items().size() > kLongest) {
      is_repeatable_ = false;
      return m_.Unknown(sort::kLost);
    }
    Items items = all->contents.items;
    key_.insert(key_.end(), {Datum(all.type, std::bit_cast<uint64_t>(all->cls)),
                             Count(items.values.size()), Count(items.sure)});
    for (Datum& item : items.values) item = Translate(item, depth + 1);
    const Datum copy = m_.Sequence(all.type, std::move(items));
    const bool is_plain = all.Is(Type::kChoice) || all->cls->is_stand_in;
    if (is_plain) copy->cls = all->cls;
    return copy;
  }

  Machine& m_;
  Arguments arguments_;
  Data tensors_;
  Data key_;
  bool is_repeatable_;
};

// Gives the result and its cost. Nothing that the rule does stays on the heap.
std::pair<Datum, Datum> Run(Machine& m, Datum rule, const Arguments& arguments) {
  const Scoped observer(m.observer, nullptr);
  const Scoped problems(m.problems, {});
  const Scoped is_deferred(m.runs_deferred, false);
  const Trial trial(m);
  SetCost(m, Int(0));
  const Outcome outcome = Guarded([&] {
    return Outcome{Exit::kNone, Catching(m, "Exception", [&] { return Call(m, rule, arguments); })};
  });
  const bool tells =
      outcome.exit == Exit::kNone && !MayBeAbsent(outcome.value) && m.problems.empty();
  return {tells ? outcome.value : Datum(), Cost(m)};
}

// With a new tensor for each form. Absent if the result is too vague to use.
Datum Untranslated(Machine& m, Datum result, Sorts sorts, const Making* making) {
  const Facts* facts = FactsOfForm(result);
  if (result.Is(Type::kChoice) && std::ranges::all_of(result->items(), FactsOfForm)) {
    facts = FactsOfForm(result->items()[0]);
    for (const Datum each : result->items()) facts = m.heap.facts.Common(facts, FactsOfForm(each));
    if (facts == nullptr) return {};
  }
  if (facts != nullptr) {
    const Datum tensor = NewTensor(m, sorts, facts);
    tensor->making = making;
    return tensor;
  }
  if (result.Is(Type::kUnknown) && !IsNamedSize(result))
    return (result->sorts & ~sort::kNumber) == 0 ? m.Unknown(result->sorts) : Datum();
  if (!result.is_sequence()) return result.Is(Type::kChoice) ? Datum() : result;
  Items items = result->contents.items;
  for (Datum& item : items.values) item = Untranslated(m, item, sorts, making);
  if (!items.is_exact() || std::ranges::count(items.values, Datum()) > 0) return {};
  const Datum copy = m.Sequence(result.type, std::move(items));
  copy->cls = result->cls;
  return copy;
}

}  // namespace

Datum AsTensor(Machine& m, Datum datum) {
  const bool is_vector =
      datum.Is(Type::kInstance) && datum->cls->is_stand_in && *datum->cls->name == "Vector";
  const Scoped observer(m.observer, is_vector ? nullptr : m.observer);
  return is_vector ? CallMethod(m, datum, m.Intern("_tensor"), {}) : datum;
}

Datum RuleFrom(Machine& m, Datum maker, const Arguments& settings) {
  const Translation translation(m, maker, settings);
  const Data* key = translation.key();
  if (key == nullptr) return {};
  if (!m.shapes.answers.contains(*key))
    m.shapes.answers[*key] = Run(m, maker, translation.arguments());
  const Datum rule = m.shapes.answers[*key].first;
  return rule.Is(Type::kFunction) ? rule : Datum();
}

Datum Apply(Machine& m, const Application& application, const Arguments& arguments) {
  Translation translation(m, application.rule, arguments);
  Sorts sorts = application.sorts;
  for (const Datum tensor : translation.tensors()) {
    if (sorts != sort::kArray && (tensor->sorts & sort::kAnyTensor) != 0) sorts = sort::kTensor;
  }

  const Data* key = translation.key();
  const auto known = key != nullptr ? m.shapes.answers.find(*key) : m.shapes.answers.end();
  std::pair<Datum, Datum> answer;
  if (known != m.shapes.answers.end()) {
    answer = known->second;
  } else {
    const Scoped refusal(m.shapes.refusal, {});
    const Scoped wanted(m.shapes.sorts, sorts);
    const size_t names = m.shapes.fresh_names;
    answer = Run(m, application.rule, translation.arguments());
    if (!m.shapes.refusal.empty()) {
      NoteMismatch(m, application.operation, translation.tensors(), m.shapes.refusal);
      return {};
    }
    // A dtype is its framework's own.
    if (key != nullptr && names == m.shapes.fresh_names && !answer.first.Is(Type::kLibrary))
      m.shapes.answers[*key] = answer;
  }
  const Making& making =
      m.shapes.makings.emplace_back(Making{std::move(translation.tensors()), m.site});
  const Datum result = answer.first ? Untranslated(m, answer.first, sorts, &making) : Datum();
  if (result) AddCost(m, m.shapes.last_cost = answer.second);
  return result;
}

}  // namespace irtool::interpreter
