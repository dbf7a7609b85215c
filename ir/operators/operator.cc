#include "ir/operators/operator.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <unordered_map>

#include "ir/operators/library.h"
#include "ir/support/memo.h"
#include "ir/support/text.h"

namespace irtool::operators {
namespace {

constexpr std::string_view kText =
#include "operators.inc"
    ;

// In the order of their enumerations.
constexpr std::string_view kGives =
    "tensor parameter tensors pair extreme positions input array shape size int number bool list "
    "dtype device layers self children other";
constexpr std::string_view kDtypes =
    "- same promote joined total float cast data steps real bool uint8 int complex";
constexpr std::string_view kRanks = "- same more broadcast reduced loss shape sizes data 1 2";
constexpr std::string_view kFamilies =
    "- convolution linear attention normalisation activation resampling dropout layout";
constexpr std::string_view kTraits =
    "writes random updates acts unseen reshapes flag_first flag_later same view strict telling "
    "passes makes typed weights "
    "describes imitates of_layer no_layer eager derives scales weighs each transposes "
    "moves to_cpu";

template <typename Enumeration>
Enumeration Parsed(std::string_view words, std::string_view word) {
  const std::vector<std::string_view> all = Split(words, ' ');
  const auto found = std::ranges::find(all, word);
  if (found == all.end()) throw std::logic_error("operators.txt has the word " + std::string(word));
  return static_cast<Enumeration>(found - all.begin());
}

// The forms of `Form`, and then functions and classes.
constexpr size_t kCalled = 4;

class Table {
 public:
  Table() {
    rows_by_name_.reserve(2048);
    std::string_view frameworks;
    for (std::string_view line : Split(kText, '\n')) {
      if (line.empty() || line.starts_with('#')) continue;
      if (!line.starts_with(' ')) {
        frameworks = line.substr(0, line.find(' '));
        AddRow(line.substr(frameworks.size(), line.find(" :") - frameworks.size()));
        line.remove_prefix(line.find(" :") + 2);
      }
      for (const std::string_view spelling : Split(line, ' ')) {
        if (!spelling.empty()) AddSpelling(frameworks, spelling);
      }
    }
  }

  const Operator* Exactly(Framework framework, size_t form, std::string_view name) const {
    const auto found = rows_by_name_.find(name);
    return found != rows_by_name_.end() ? found->second[SlotOf(framework, form)] : nullptr;
  }

  const Operator* Matching(Framework framework, size_t form, std::string_view name) const {
    for (const auto& [pattern, slot, row] : patterns_) {
      const bool fits = pattern.starts_with('*')
                            ? name.ends_with(pattern.substr(1)) && !name.starts_with('_')
                            : name.starts_with(pattern.substr(0, pattern.size() - 1));
      if (fits && slot == SlotOf(framework, form)) return row;
    }
    return nullptr;
  }

  const Operator* Find(Framework framework, size_t form, std::string_view name) const {
    const Operator* row = Exactly(framework, form, name);
    return row != nullptr ? row : Matching(framework, form, name);
  }

  // Of PyTorch or MindSpore.
  template <typename Test>
  std::vector<std::string_view> Members(Test test) const {
    std::vector<std::string_view> names;
    for (const auto& [name, rows] : rows_by_name_) {
      for (size_t slot = 0; slot < SlotOf(Framework::kNumPy, 0); ++slot) {
        if (slot % (kCalled + 1) == kCalled || rows[slot] == nullptr || !test(*rows[slot]))
          continue;
        names.push_back(name);
        break;
      }
    }
    return names;
  }

  std::map<std::string, Family> Families() const {
    std::map<std::string, Family> families;
    for (const auto& [name, rows] : rows_by_name_) {
      for (const Operator* row : rows) {
        if (row != nullptr && row->family != Family::kNone)
          families[Lowered(Replaced(std::string(library::LastPart(name)), "_", ""))] = row->family;
      }
    }
    return families;
  }

 private:
  struct Pattern {
    std::string_view text;
    size_t slot;
    const Operator* row;
  };

  static size_t SlotOf(Framework framework, size_t form) {
    return (static_cast<size_t>(framework) - 1) * (kCalled + 1) + form;
  }

  void AddRow(std::string_view columns) {
    std::vector<std::string_view> words = Split(columns, ' ');
    std::erase(words, "");
    Operator& row = rows_.emplace_back(
        Operator{Parsed<Gives>(kGives, words.at(0)), Parsed<DtypeRule>(kDtypes, words.at(1)),
                 Parsed<RankRule>(kRanks, words.at(2)), Parsed<Family>(kFamilies, words.at(3))});
    for (size_t i = 4; i < words.size(); ++i) row.traits |= 1U << Parsed<int>(kTraits, words[i]);
  }

  // A later row for the same name and framework takes the place of an earlier one.
  void AddSpelling(std::string_view frameworks, std::string_view name) {
    const Operator& row = rows_.back();
    const bool is_member = name.starts_with('.');
    const bool is_called = name.ends_with("()");
    name = name.substr(is_member ? 1 : 0, name.size() - (is_member ? 1 : 0) - (is_called ? 2 : 0));
    const auto add = [&](size_t form) {
      for (const char letter : frameworks) {
        const size_t slot =
            SlotOf(static_cast<Framework>(std::string_view("-tmn").find(letter)), form);
        if (name.find('*') != name.npos) {
          patterns_.push_back({name, slot, &row});
        } else {
          rows_by_name_[name][slot] = &row;
        }
      }
    };
    if (is_member) return add((is_called ? 0 : 1) + (row.Has(Trait::kOfLayer) ? 2 : 0));
    add(kCalled);
    const bool is_plain = name.find_first_of(".*") == name.npos && !library::IsClassName(name);
    if (!is_called && is_plain) add(static_cast<size_t>(Form::kMethod));
  }

  std::deque<Operator> rows_;
  std::unordered_map<std::string_view, std::array<const Operator*, 3 * (kCalled + 1)>>
      rows_by_name_;
  std::vector<Pattern> patterns_;
};

const Table& TheTable() {
  static const Table table;
  return table;
}

const Operator* Look(std::string_view dotted) {
  const auto [framework, module, shares_names] = library::HomeOf(dotted);
  if (framework == Framework::kNone) return nullptr;
  const std::string_view last = library::LastPart(dotted);
  const std::string qualified = std::string(module).append(".").append(last);
  const Operator* row = TheTable().Exactly(framework, kCalled, qualified);
  if (row == nullptr && shares_names) {
    row = module.empty() && framework == Framework::kMindSpore
              ? TheTable().Exactly(framework, kCalled, last)
              : TheTable().Find(framework, kCalled, last);
  }
  // `mindspore.numpy` has operators of its own, and the same names for what is no tensor.
  if (row == nullptr && module == "numpy") {
    row = TheTable().Find(framework, kCalled, last);
    if (row != nullptr && row->gives == Gives::kTensor) row = nullptr;
  }
  return row != nullptr || framework != Framework::kMindSpore
             ? row
             : TheTable().Matching(framework, kCalled, qualified);
}

constexpr uint32_t BitOf(Trait trait) { return 1U << static_cast<int>(trait); }

// What holds of both.
Operator Either(const Operator& a, const Operator& b) {
  constexpr uint32_t kPromises = BitOf(Trait::kStrict) | BitOf(Trait::kMakes);
  return {a.gives == b.gives ? a.gives : Gives::kOther,
          a.dtype == b.dtype ? a.dtype : DtypeRule::kUnknown,
          a.rank == b.rank ? a.rank : RankRule::kUnknown, a.family,
          ((a.traits | b.traits) & ~kPromises) | (a.traits & b.traits)};
}

Operator InEitherFramework(std::initializer_list<size_t> forms, std::string_view name) {
  std::optional<Operator> all;
  for (const Framework framework : {Framework::kTorch, Framework::kMindSpore}) {
    for (const size_t form : forms) {
      if (const Operator* row = TheTable().Find(framework, form, name))
        all = all ? Either(*all, *row) : *row;
    }
  }
  return all.value_or(Unlisted());
}

}  // namespace

const Operator& Unlisted() {
  static constexpr Operator kUnlisted{.traits = BitOf(Trait::kUnseen) | BitOf(Trait::kSame)};
  return kUnlisted;
}

const Operator& Named(std::string_view dotted) {
  thread_local Memo<const Operator*> memo;
  const Operator* row = memo.Get(dotted, [&] { return Look(dotted); });
  return row != nullptr ? *row : Unlisted();
}

Operator Member(Framework framework, Form form, std::string_view name) {
  if (framework == Framework::kNone) {
    thread_local std::array<Memo<Operator>, kCalled> memos;
    return memos[static_cast<size_t>(form)].Get(
        name, [&] { return InEitherFramework({static_cast<size_t>(form)}, name); });
  }
  const Operator* row = TheTable().Find(framework, static_cast<size_t>(form), name);
  return row != nullptr ? *row : Unlisted();
}

Operator Spelled(std::string_view name) {
  return InEitherFramework(
      {static_cast<size_t>(Form::kMethod), static_cast<size_t>(Form::kAttribute), kCalled}, name);
}

std::vector<std::string_view> MethodsWith(Trait trait) {
  return TheTable().Members([&](const Operator& row) { return row.Has(trait); });
}

std::vector<std::string_view> MembersGiving(Gives gives) {
  return TheTable().Members([&](const Operator& row) { return row.gives == gives; });
}

Family FamilyOf(std::string_view plain_name) {
  static const std::map<std::string, Family> families = TheTable().Families();
  const auto found = families.find(std::string(plain_name));
  return found != families.end() ? found->second : Family::kNone;
}

}  // namespace irtool::operators
