// scripts/generate_catalogue.py writes the tables. The first line has the releases that were read.
// Each other line is a module or a class, and its words:
//   *              it has other names too, which are not listed
//   name           any object               name(a,*,b,**)   with its parameters
//   name/          a submodule              name(flag=W)     the weights that a flag chose
//   name>other     another module
//   name?          an object that hides a submodule; `name!` if it did not always
// A word or a parameter that not every release has ends in its ranges, as in `@-1.4+1.7-1.9+2.3-`.
// They say nothing of the releases that lack the module or the function itself. A name that changed
// its kind has several words.
#include "ir/operators/catalogue/catalogue.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "ir/support/memo.h"
#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool {
namespace {

using namespace std::string_view_literals;

// Each at its newest release.
constexpr Catalogue kCatalogues[] = {
#include "catalogues.inc"
};

constexpr Catalogue kNumPy1{
    "numpy", {1, 26}, std::ranges::find(kCatalogues, "numpy"sv, &Catalogue::package)->text};

// A word or a parameter without its ranges, and those of `within` that are in them.
std::pair<std::string_view, ReleaseSet> Dated(std::string_view word, ReleaseSet within) {
  const size_t at = word.ends_with(')') ? word.npos : word.rfind('@');
  return {word.substr(0, at), at == word.npos ? within : within.Within(word.substr(at + 1))};
}

std::string_view NameIn(std::string_view word) {
  const auto ends = [](char c) { return c < '0' || (c >= '>' && c <= '@'); };
  return {word.begin(), std::find_if(word.begin() + 1, word.end(), ends)};
}

// By name, its words with the spaces between them. A line is split when a thread first needs it.
using WordsByName = std::unordered_map<std::string_view, std::string_view>;

// Null if the module has no line.
const WordsByName* WordsOf(const Catalogue& catalogue, std::string_view module) {
  thread_local std::map<
      const Catalogue*,
      std::unordered_map<std::string_view, std::pair<std::string_view, WordsByName>>>
      tables;
  auto& lines = tables[&catalogue];
  for (const std::string_view line : Split(lines.empty() ? catalogue.text : "", '\n'))
    lines[line.substr(0, line.find(' '))].first =
        line.substr(std::min(line.find(' '), line.size() - 1) + 1);
  const auto found = lines.find(module);
  if (found == lines.end()) return nullptr;
  auto& [unsplit, words] = found->second;
  for (const std::string_view word : Split(std::exchange(unsplit, {}), ' ')) {
    std::string_view& all = words.try_emplace(NameIn(word), word).first->second;
    all = {all.data(), word.data() + word.size()};
  }
  return &words;
}

std::string_view WordsNamed(const WordsByName& words, std::string_view name) {
  const auto found = words.find(name);
  return found != words.end() ? found->second : "";
}

ReleaseSet ReleasesOf(std::string_view words, ReleaseSet within) {
  ReleaseSet releases = within & ~within;
  for (const std::string_view word : Split(words, ' '))
    releases = releases | Dated(word, within).second;
  return releases;
}

// Follows a dotted name through all releases at once. They part ways where a word changes its kind.
class NameWalk {
 public:
  NameWalk(const Catalogue& catalogue, std::string_view dotted, size_t modules)
      : catalogue_(catalogue), parts_(Split(dotted, '.')), modules_(modules) {}

  Lookup Run() && {
    const ReleaseSet all = catalogue_.Releases();
    lookup_.by_part.assign(parts_.size(), ~all);
    lookup_.by_part[0] = lookup_.takes_any = all;
    Enter(std::string(parts_[0]), 1, all);
    if (lookup_.status == Lookup::Status::kUnknown &&
        !lookup_.by_part[lookup_.part].Before(catalogue_.release).empty())
      lookup_.status = Lookup::Status::kRemoved;
    return std::move(lookup_);
  }

 private:
  bool HasOwn(ReleaseSet releases) const { return releases.Has(catalogue_.release); }

  void Accept(size_t from_part, ReleaseSet releases) {
    for (ReleaseSet& each : std::span(lookup_.by_part).subspan(from_part)) each = each | releases;
  }

  // `releases` have the parts before `part`, which lead to `module` in them.
  void Enter(const std::string& module, size_t part, ReleaseSet releases) {
    if (HasOwn(releases)) {
      lookup_.part = part;
      lookup_.module = module;
      lookup_.is_listed = part == parts_.size();
    }
    if (part == parts_.size()) return;
    const WordsByName* line = WordsOf(catalogue_, module);
    if (line == nullptr) return Accept(part, releases);
    const std::string_view words = WordsNamed(*line, parts_[part]);
    if (words.empty() && (parts_[part].starts_with('_') ||
                          HasOwn(ReleasesOf(WordsNamed(*line, "*"), catalogue_.Releases()))))
      return Accept(part, releases);

    if (HasOwn(releases)) lookup_.status = Lookup::Status::kUnknown;
    bool was_module = false;
    for (const std::string_view word : Split(words, ' ')) {
      const auto [plain, having] = Dated(word, releases);
      const std::string_view kind = plain.substr(parts_[part].size());
      if (HasOwn(having)) lookup_.status = Lookup::Status::kFine;
      if (!having.empty()) Follow(module, part, kind, having, was_module, word == words);
      was_module |= kind == "/" || kind == "?" || kind == "!";
    }
  }

  void Follow(const std::string& module, size_t part, std::string_view kind, ReleaseSet releases,
              bool was_module, bool is_only_kind) {
    const bool is_last = part + 1 == parts_.size();
    const bool hides = kind == "?" || kind == "!";
    const std::string inner = module + "." + std::string(parts_[part]);
    lookup_.is_ambiguous |= (hides || (was_module && kind != "/")) && HasOwn(releases);
    const bool is_module = kind == "/" || kind.starts_with('>') || (hides && part < modules_);
    if (!is_module && !is_last && (kind == "!" || (was_module && part < modules_))) {
      if (HasOwn(releases))
        lookup_.status = hides ? Lookup::Status::kHidden : Lookup::Status::kRemoved;
      return;
    }
    lookup_.by_part[part] = lookup_.by_part[part] | releases;
    if (is_module || is_last || (!hides && is_only_kind)) {
      // An object has a line only if it is one of the classes.
      Enter(kind.starts_with('>') ? std::string(kind.substr(1)) : inner, part + 1, releases);
    } else {
      Accept(part, releases);
    }
    if (is_last && kind.starts_with('(')) ReadParameters(kind.substr(1, kind.size() - 2), releases);
  }

  void ReadParameters(std::string_view signature, ReleaseSet releases) {
    std::vector<std::string_view> own;
    ReleaseSet takes_any = releases & ~releases;
    bool has_flags = false;
    for (const std::string_view word : Split(signature, ',')) {
      const auto [name, having] = Dated(word, releases);
      has_flags |= name.find('=') != name.npos;
      if (name == "**") {
        takes_any = having;
      } else if (name.find('=') == name.npos) {
        if (HasOwn(having)) own.push_back(name);
        if (name != "*") AddKeyword(name, having);
      }
    }
    lookup_.takes_any = (lookup_.takes_any & ~releases) | takes_any;
    if (!HasOwn(releases) || (HasOwn(takes_any) && !has_flags)) return;
    lookup_.signature = signature.empty() ? ","sv : signature;
    lookup_.parameters = HasOwn(takes_any) ? std::vector{"**"sv} : std::move(own);
  }

  void AddKeyword(std::string_view name, ReleaseSet releases) {
    const auto known = std::ranges::find(lookup_.keywords, name, &Lookup::Keyword::name);
    if (known == lookup_.keywords.end()) return lookup_.keywords.push_back({name, releases});
    known->releases = known->releases | releases;
  }

  const Catalogue& catalogue_;
  std::vector<std::string_view> parts_;
  size_t modules_;
  Lookup lookup_;
};

// At most `limit`. Case does not count.
size_t EditDistance(std::string_view a, std::string_view b, size_t limit) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= limit) return limit;
  // A letter that the other lacks costs an edit, which rules out most pairs.
  const auto letters = [](std::string_view word) {
    uint32_t set = 0;
    for (const char c : word) set |= 1U << (c & 31);
    return set;
  };
  const uint32_t in_a = letters(a);
  const uint32_t in_b = letters(b);
  if (std::cmp_greater_equal(std::max(std::popcount(in_a & ~in_b), std::popcount(in_b & ~in_a)),
                             limit))
    return limit;
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    size_t least = row[0];
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + ((c | 0x20) == (b[j] | 0x20) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
      least = std::min(least, row[j + 1]);
    }
    if (least >= limit) return limit;
  }
  return std::min(row.back(), limit);
}

}  // namespace

const Lookup::Keyword* Lookup::FindKeyword(std::string_view keyword) const {
  const auto found = std::ranges::find(keywords, keyword, &Keyword::name);
  return found != keywords.end() ? &*found : nullptr;
}

ReleaseSet Lookup::Taking(std::string_view keyword) const {
  const Keyword* found = FindKeyword(keyword);
  return releases() & (found != nullptr ? takes_any | found->releases : takes_any);
}

std::optional<std::string_view> Lookup::WeightsFor(std::string_view flag) const {
  for (const std::string_view word : Split(signature, ',')) {
    if (word.starts_with(std::string(flag) + "=")) return word.substr(flag.size() + 1);
  }
  return std::nullopt;
}

const Catalogue* Catalogue::Of(std::string_view package, std::optional<Release> of_numpy) {
  // NumPy 1.26 is what MindSpore needs, so NumPy 2 counts only if the user asks for it.
  if (package == "numpy" && of_numpy < Release{2, 0}) return &kNumPy1;
  const auto* found = std::ranges::find(kCatalogues, package, &Catalogue::package);
  return found != std::end(kCatalogues) ? found : nullptr;
}

const Lookup& Catalogue::Find(std::string_view dotted, size_t modules) const {
  thread_local std::map<std::pair<const Catalogue*, size_t>, Memo<Lookup>> memos;
  return memos[{this, modules}].Get(dotted, [&] { return NameWalk(*this, dotted, modules).Run(); });
}

std::span<const std::string_view> Catalogue::NamesIn(std::string_view module) const {
  thread_local std::map<const WordsByName*, std::vector<std::string_view>> sorted;
  const auto [entry, is_new] = sorted.try_emplace(WordsOf(*this, module));
  auto& [line, names] = *entry;
  if (!is_new || line == nullptr) return names;
  for (const auto& [name, words] : *line) {
    if (name.size() > 1 && name[0] != '_' && ReleasesOf(words, Releases()).Has(release))
      names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::span<const Catalogue::Member> Catalogue::ChangesIn(std::string_view dotted_class) const {
  thread_local std::map<const WordsByName*, std::vector<Member>> sorted;
  const auto [entry, is_new] = sorted.try_emplace(WordsOf(*this, dotted_class));
  auto& [line, members] = *entry;
  if (!is_new || line == nullptr) return members;
  for (const auto& [name, words] : *line) {
    const ReleaseSet having = ReleasesOf(words, Releases());
    if (!(~having).empty()) members.push_back({name, having});
  }
  std::ranges::sort(members, {}, &Member::name);
  return members;
}

ReleaseSet Catalogue::Releases() const {
  static const auto covered = [] {
    std::map<std::string_view, std::vector<Release>> all;
    for (const Catalogue& each : kCatalogues) {
      for (const std::string_view word : Split(each.text.substr(2, each.text.find('\n') - 2), ' '))
        all[each.package].push_back(ReleaseIn(word));
    }
    return all;
  }();
  return ReleaseSet(covered.at(package));
}

std::string Catalogue::When(Release changed) const {
  const Release before = Releases().Before(changed).last().value_or(changed);
  const bool is_next =
      before.major == changed.major
          ? before.minor + 1 >= changed.minor
          : Words{"torch1.13 numpy1.26"}.Contains(std::string(package) + before.ToString());
  return is_next ? "in " + Title(changed) : "after " + Title(before) + ", by " + changed.ToString();
}

std::string_view Nearest(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr size_t kLongest = 100;
  std::string_view nearest;
  size_t least = name.size() > kLongest ? 0 : name.size() / 3 + 2;
  for (const std::string_view each : candidates) {
    if (least == 0) break;
    // `SequentialCell` is nearer to `Sequential`, and `has_bias` to `bias`, than their lengths say.
    const bool extends = name.size() > 3 && (each.starts_with(name) || each.ends_with(name));
    const size_t distance = EditDistance(name, each, extends ? 2 : least);
    if (distance < least) std::tie(nearest, least) = std::pair(each, distance);
  }
  return nearest;
}

}  // namespace irtool
