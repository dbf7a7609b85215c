#include "ir/interpreter/datum.h"

#include <algorithm>
#include <cmath>

namespace irtool::interpreter {
namespace {

constexpr size_t kScannedEntries = 8;
// Tuples nested deeper are not told apart by their items.
constexpr int kKeyDepth = 8;

// 1, 1.0 and True are one key.
Datum Normal(Datum key) {
  if (key.Is(Type::kStr)) return key;
  key = Plain(key);
  constexpr double kLargestExact = 9e15;
  if (key.Is(Type::kFloat) && std::abs(key.real()) < kLargestExact &&
      key.real() == std::floor(key.real()))
    return Int(static_cast<int64_t>(key.real()));
  return key.Is(Type::kBool) ? Int(key.integer()) : key;
}

constexpr uint64_t kSpread = 0x9E3779B97F4A7C15;

uint64_t HashOf(Datum key, int depth = 0) {
  key = Normal(key);
  if (!key.Is(Type::kTuple)) return key.bits * kSpread >> 24;
  uint64_t hash = key->items().size();
  for (const Datum item : key->items())
    hash = hash * 31 + (depth == 0 ? HashOf(item, depth + 1) : 0);
  return hash;
}

bool AreOneKey(Datum a, Datum b, int depth = 0) {
  if (a.Is(Type::kStr) && b.Is(Type::kStr)) return a.bits == b.bits;
  if (!a.Is(Type::kTuple) || !b.Is(Type::kTuple) || depth > kKeyDepth)
    return Normal(a) == Normal(b);
  return std::ranges::equal(a->items(), b->items(),
                            [&](Datum x, Datum y) { return AreOneKey(x, y, depth + 1); });
}

bool IsVagueWithin(Datum key, int depth) {
  if (!key.Is(Type::kTuple)) return key.is_vague();
  return depth > kKeyDepth || !key->contents.items.is_exact() ||
         std::ranges::any_of(key->items(),
                             [&](Datum item) { return IsVagueWithin(item, depth + 1); });
}

}  // namespace

bool IsVagueKey(Datum key) { return IsVagueWithin(key, 0); }

void Items::Extend(const Items& more) {
  if (is_exact() && !more.is_exact()) sure = values.size() + more.sure;
  values.insert(values.end(), more.values.begin(), more.values.end());
}

const Entry* Table::Find(Datum key) const {
  if (slots_.empty() && key.Is(Type::kStr) && !has_objects_as_keys_) {
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    return found != entries_.end() ? &*found : nullptr;
  }
  if (slots_.empty()) {
    for (const Entry& entry : entries_) {
      if (AreOneKey(entry.key, key)) return &entry;
    }
    return nullptr;
  }
  const size_t mask = slots_.size() - 1;
  const bool is_name = key.Is(Type::kStr) && !has_objects_as_keys_;
  for (size_t slot = (is_name ? key.bits * kSpread >> 24 : HashOf(key)) & mask; slots_[slot] != 0;
       slot = (slot + 1) & mask) {
    const Entry& entry = entries_[slots_[slot] - 1];
    if (is_name ? entry.key == key : AreOneKey(entry.key, key)) return &entry;
  }
  return nullptr;
}

Entry& Table::Set(Datum key, Datum value) {
  Entry* entry = Find(key);
  if (entry == nullptr) return Add({key, value});
  entry->value = value;
  return *entry;
}

Entry& Table::Add(Entry entry) {
  has_objects_as_keys_ |= entry.key.is_object();
  has_vague_keys_ |= entry.key.is_object() && IsVagueKey(entry.key);
  if (entries_.empty()) entries_.reserve(4);
  entries_.push_back(entry);
  if (entries_.size() * 2 <= slots_.size()) {
    Index(entries_.size() - 1);
  } else if (entries_.size() > kScannedEntries || !slots_.empty()) {
    Reindex();
  }
  return entries_.back();
}

void Table::Remove(Datum key) {
  const Entry* entry = Find(key);
  if (entry == nullptr) return;
  entries_.erase(entries_.begin() + (entry - entries_.data()));
  if (!slots_.empty()) Reindex();
}

void Table::Index(size_t position) {
  const size_t mask = slots_.size() - 1;
  size_t slot = HashOf(entries_[position].key) & mask;
  while (slots_[slot] != 0) slot = (slot + 1) & mask;
  slots_[slot] = static_cast<uint32_t>(position + 1);
}

void Table::Reindex() {
  slots_.assign(std::bit_ceil(entries_.size() * 3 + 1), 0);
  for (size_t i = 0; i < entries_.size(); ++i) Index(i);
}

Datum Arguments::Keyword(std::string_view name) const {
  for (const auto& [key, value] : keywords) {
    if (*key == name) return value;
  }
  return {};
}

Arguments Arguments::After(size_t count) const {
  Arguments rest = *this;
  Items& items = rest.positional;
  count = std::min(count, items.SureCount());
  items.values.erase(items.values.begin(), items.values.begin() + static_cast<ptrdiff_t>(count));
  if (!items.is_exact()) items.sure -= count;
  return rest;
}

void Arguments::Prepend(Datum first) {
  positional.values.insert(positional.values.begin(), first);
  if (!positional.is_exact()) ++positional.sure;
}

Data Arguments::All() const {
  Data all = positional.values;
  for (const auto& [name, value] : keywords) all.push_back(value);
  return all;
}

Sorts SortsOf(Datum datum) {
  constexpr Sorts kPlain[] = {0,          sort::kNone,  sort::kBool, sort::kInt, sort::kFloat,
                              sort::kStr, sort::kTuple, sort::kList, sort::kDict};
  if (datum.type <= Type::kDict) return kPlain[static_cast<size_t>(datum.type)];
  if (datum.Is(Type::kUnknown)) return datum->sorts;
  if (!datum.Is(Type::kChoice)) return datum.Is(Type::kLibrary) ? sort::kForeign : sort::kLost;
  Sorts sorts = 0;
  for (const Datum each : datum->items()) sorts |= SortsOf(each);
  return sorts;
}

}  // namespace irtool::interpreter
