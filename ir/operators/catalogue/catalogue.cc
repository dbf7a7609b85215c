// scripts/generate_catalogue.py writes the tables. The first line has the older releases that were
// compared. Each other line is a module and its words:
//   *              it has other names too, which are not listed
//   name           any object               name(a,*,b,-c)   its parameters; `c` was one
//   name/          a submodule              name>other       another module
//   name?          an object that hides a submodule; `name!` if it did not always
//   -name          an older release had it
#include "ir/operators/catalogue/catalogue.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "ir/support/memo.h"
#include "ir/support/text.h"

namespace irtool {
namespace {

using namespace std::string_view_literals;

// A package's newest release comes last.
constexpr Catalogue kCatalogues[] = {
#include "catalogues.inc"
};

std::string_view NameIn(std::string_view word) {
  word.remove_prefix(word.starts_with('-') ? 1 : 0);
  return {word.begin(),
          std::ranges::find_if(word, [](char c) { return c < '0' || c == '>' || c == '?'; })};
}

// A module's words by name; null if it has no line. A line is split when a thread first needs it.
using WordsByName = std::unordered_map<std::string_view, std::string_view>;
const WordsByName* WordsOf(const Catalogue& catalogue, std::string_view module) {
  thread_local std::map<
      const Catalogue*,
      std::unordered_map<std::string_view, std::pair<std::string_view, WordsByName>>>
      tables;
  auto& lines = tables[&catalogue];
  for (const std::string_view line : Split(lines.empty() ? catalogue.text : "", '\n'))
    lines[line.substr(0, line.find(' '))].first =
        line.substr(std::min(line.find(' '), line.size()));
  const auto found = lines.find(module);
  if (found == lines.end()) return nullptr;
  auto& [unsplit, words] = found->second;
  for (const std::string_view word : Split(std::exchange(unsplit, {}), ' '))
    words[word == "*" ? word : NameIn(word)] = word;
  return &words;
}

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

bool Lookup::HadKeyword(std::string_view keyword) const {
  return std::ranges::count(Split(signature, ','), "-" + std::string(keyword)) > 0;
}

std::optional<std::string_view> Lookup::WeightsFor(std::string_view flag) const {
  for (const std::string_view word : Split(signature, ',')) {
    if (word.starts_with(std::string(flag) + "=")) return word.substr(flag.size() + 1);
  }
  return std::nullopt;
}

const Catalogue* Catalogue::Of(std::string_view package, std::optional<Release> of_numpy) {
  const Catalogue* found = nullptr;
  // NumPy 1.26 is what MindSpore needs, so NumPy 2 counts only if the user asks for it.
  const bool wants_first = package == "numpy" && of_numpy < Release{2, 0};
  for (const Catalogue& each : kCatalogues) {
    if (each.package == package && (found == nullptr || !wants_first)) found = &each;
  }
  return found;
}

const Lookup& Catalogue::Find(std::string_view dotted, size_t modules) const {
  thread_local std::map<std::pair<const Catalogue*, size_t>, Memo<Lookup>> memos;
  return memos[{this, modules}].Get(dotted, [&] { return Search(dotted, modules); });
}

Lookup Catalogue::Search(std::string_view dotted, size_t modules) const {
  const std::vector<std::string_view> parts = Split(dotted, '.');
  Lookup lookup{.module = std::string(parts[0])};
  for (lookup.part = 1; lookup.part < parts.size(); ++lookup.part) {
    const std::string_view name = parts[lookup.part];
    const WordsByName* words = WordsOf(*this, lookup.module);
    if (words == nullptr) return lookup;
    const auto found = words->find(name);
    const std::string_view word = found != words->end() ? found->second : "";
    const bool is_last = lookup.part + 1 == parts.size();
    if (word.starts_with('-')) lookup.status = Lookup::Status::kRemoved;
    if (word.empty() && !words->contains("*") && !name.starts_with('_'))
      lookup.status = Lookup::Status::kUnknown;
    if (word.empty() || lookup.status != Lookup::Status::kFine) return lookup;

    const std::string_view rest = word.substr(name.size());
    lookup.is_ambiguous |= rest == "?" || rest == "!";
    if (rest.starts_with('>')) {
      lookup.module = rest.substr(1);
    } else if (rest == "/" || ((rest == "?" || rest == "!") && lookup.part < modules)) {
      lookup.module.append(".").append(name);
    } else if (!is_last) {
      if (rest == "!") lookup.status = Lookup::Status::kHidden;
      return lookup;
    } else if (rest.starts_with('(')) {
      lookup.signature = rest == "()" ? ","sv : rest.substr(1, rest.size() - 2);
    }
  }
  lookup.is_listed = true;
  lookup.parameters = Split(lookup.signature, ',');
  std::erase_if(lookup.parameters, [](std::string_view word) {
    return word.empty() || word.starts_with('-') || word.find('=') != word.npos;
  });
  return lookup;
}

std::span<const std::string_view> Catalogue::NamesIn(std::string_view module) const {
  thread_local std::map<const WordsByName*, std::vector<std::string_view>> sorted;
  const auto [entry, is_new] = sorted.try_emplace(WordsOf(*this, module));
  auto& [words, names] = *entry;
  if (!is_new) return names;
  for (const auto& [name, word] : *words) {
    if (word.size() > 1 && word[0] != '-' && word[0] != '_') names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::string_view Catalogue::OldestRelease() const {
  return text.substr(2, text.find_first_of(" \n", 2) - 2);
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
