#include "ir/interpreter/join.h"

#include <algorithm>

namespace irtool::interpreter {
namespace {

// Of strings, or of tuples. More of them become one unknown string, or one open tuple.
constexpr ptrdiff_t kMostAlike = 6;
constexpr int kJoinDepth = 6;

class Joiner {
 public:
  Joiner(Heap& heap, bool widens) : heap_(heap), widens_(widens) {}

  bool has_grown() const { return has_grown_; }

  Datum Values(Datum a, Datum b) {
    if (a == b) return a;
    const Data before = Alternatives(a);
    Data all = before;
    ++depth_;
    for (const Datum other : Alternatives(b)) Absorb(all, other);
    --depth_;
    if (all == before) return a;
    if (all.size() == 1) return all[0];
    if (all.size() > heap_.most_alternatives) {
      const auto has_site = [](Datum each) { return each.is_object() && each->site.module; };
      const auto placed = std::ranges::find_if(all, has_site);
      return heap_.Unknown(sort::kLost | sort::kCell,
                           placed != all.end() ? (*placed)->site : Ref());
    }
    std::ranges::stable_partition(all, [](Datum each) { return static_cast<bool>(each); });
    Object* choice = heap_.New(Type::kChoice, nullptr);
    choice->contents.items.values = std::move(all);
    return choice;
  }

  Items Sequences(const Items& a, const Items& b) {
    Items joined = a;
    if (a.sure == b.sure && a.values.size() == b.values.size()) {
      for (size_t i = 0; i < a.values.size(); ++i)
        joined.values[i] = Values(a.values[i], b.values[i]);
      return joined;
    }
    heap_.joining_steps += static_cast<int64_t>(a.values.size() * b.values.size() / 16);
    joined.sure = 0;
    while (joined.sure < std::min(a.SureCount(), b.SureCount()) &&
           a.values[joined.sure] == b.values[joined.sure])
      ++joined.sure;
    has_grown_ |= joined.sure != a.sure;
    for (size_t i = joined.sure; i < b.values.size(); ++i) {
      const auto unsure = std::span(joined.values).subspan(joined.sure);
      if (std::ranges::count(unsure, b.values[i]) > 0) continue;
      const auto alike = std::ranges::find_if(
          unsure, [&](Datum each) { return widens_ && AreAlike(each, b.values[i]); });
      if (alike != unsure.end()) {
        *alike = Values(*alike, b.values[i]);
      } else {
        joined.values.push_back(b.values[i]);
        has_grown_ = true;
      }
    }
    return joined;
  }

  void Into(Contents& a, const Contents& b) {
    if (a.items != b.items) a.items = Sequences(a.items, b.items);
    if (a.table.entries() != b.table.entries()) Tables(a.table, b.table);
    for (const Outlet outlet : b.outlets) {
      if (std::ranges::count(a.outlets, outlet) == 0) a.outlets.push_back(outlet);
    }
    if (a.lost.module == nullptr) a.lost = b.lost;
    const Facts* facts = heap_.facts.Common(a.facts, b.facts);
    has_grown_ |= std::exchange(a.facts, facts) != facts;
    a.is_parameter |= b.is_parameter;
  }

 private:
  static bool IsScalar(Datum datum) {
    return (datum && !datum.is_object()) || (datum.Is(Type::kUnknown) && datum->outside == 0);
  }

  // Whether two passes of a loop may have made them in the same way.
  static bool AreAlike(Datum a, Datum b) {
    if (a == b) return true;
    if (IsScalar(a) || IsScalar(b)) return IsScalar(a) && IsScalar(b);
    return a.is_object() && a.type == b.type && a->cls == b->cls && a->site == b->site &&
           a->born != b->born && a.type != Type::kModule && a.type != Type::kLibrary;
  }

  void Absorb(Data& all, Datum other) {
    if (std::ranges::count(all, other) > 0) return;
    const bool is_crowded = std::ranges::count(all, other.type, &Datum::type) >= kMostAlike;
    for (Datum& known : all) {
      if (const Datum fused = Fuse(known, other, is_crowded || widens_)) {
        known = fused;
        return;
      }
    }
    all.push_back(other);
    has_grown_ = true;
  }

  // One datum for both, or absent if they are better kept apart.
  Datum Fuse(Datum a, Datum b, bool coarsely) {
    if (IsScalar(a) && IsScalar(b)) {
      // A mask that may be None keeps its shape for the arm that uses it.
      const auto is_sized = [](Datum each) {
        return each.is_object() && each->contents.facts != nullptr;
      };
      if ((a.Is(Type::kNone) && is_sized(b)) || (b.Is(Type::kNone) && is_sized(a))) return {};
      const bool fuses = a.is_object() || b.is_object() || (a.is_number() && b.is_number()) ||
                         (coarsely && a.type == b.type);
      return fuses ? FuseScalars(a, b) : Datum();
    }
    if (!a.is_object() || a.type != b.type || a->cls != b->cls || depth_ > kJoinDepth) return {};
    const bool is_alike = widens_ && AreAlike(a, b);
    const bool fuses = a.Is(Type::kTuple) ? coarsely || a->items().size() == b->items().size()
                                          : a.Is(Type::kList) && is_alike;
    // What the later pass made was made from less that is known, and so stands for both.
    if (!fuses) return is_alike ? b : Datum();
    Items items = Sequences(a->contents.items, b->contents.items);
    if (items == a->contents.items) return a;
    Object* both = heap_.New(a.type, a->cls);
    both->site = a->site;
    both->contents.items = std::move(items);
    return both;
  }

  Datum FuseScalars(Datum a, Datum b) {
    const Sorts sorts = SortsOf(a) | SortsOf(b);
    // Of two parameters, it is not known which other attributes share the one that is there.
    const auto is_plain = [](Datum each) {
      return each.is_object() && !each->contents.is_parameter;
    };
    const Facts* facts = is_plain(a) && is_plain(b)
                             ? heap_.facts.Common(a->contents.facts, b->contents.facts)
                             : nullptr;
    const bool is_covered = a.is_object() && a->sorts == sorts && a->contents.facts == facts &&
                            (a->contents.is_parameter || !b.is_object() || is_plain(b));
    has_grown_ |= !is_covered || (!Flows(a) && Flows(b));
    if (is_covered && !Flows(b)) return a;
    const Datum both = heap_.Unknown(sorts, {});
    for (const Datum each : {b, a}) {
      if (!each.is_object()) continue;
      Into(both->contents, each->contents);
      both->site = each->site;
      if (Flows(each)) both->name = each->name;
    }
    both->contents.facts = facts;
    both->making = a.is_object() ? a->making : nullptr;
    std::ranges::sort(both->contents.outlets);
    return both;
  }

  void Tables(Table& a, const Table& b) {
    const Entry* previous = nullptr;
    bool is_reordered = false;
    for (size_t i = 0; i < a.size(); ++i) {
      Entry& entry = a.At(i);
      const Entry* other = b.Find(entry.key);
      entry.value = Values(entry.value, other != nullptr ? other->value : Datum());
      if (other == nullptr) continue;
      entry.is_child |= other->is_child;
      is_reordered |= is_ordered && std::exchange(previous, other) > other;
    }
    for (Entry entry : b.entries()) {
      if (a.Find(entry.key) != nullptr) continue;
      const bool had_grown = has_grown_;
      entry.value = Values({}, entry.value);
      const auto is_alike = [&](const Entry& each) {
        return IsVagueKey(each.key) &&
               AreAlike(Alternatives(each.value)[0], Alternatives(entry.value)[0]);
      };
      const auto alike = widens_ && IsVagueKey(entry.key)
                             ? std::ranges::find_if(a.entries(), is_alike)
                             : a.entries().end();
      if (alike == a.entries().end()) {
        a.Add(entry);
      } else {
        Entry& known = a.At(static_cast<size_t>(alike - a.entries().begin()));
        has_grown_ = had_grown;
        known.value = Values(known.value, entry.value);
      }
    }
    // Nothing says "in some order", so none of them is sure to be in its place.
    for (size_t i = 0; is_reordered && i < a.size(); ++i) a.At(i).value = Values(a.At(i).value, {});
  }

 public:
  bool is_ordered = false;  // The tables are those of a dict.

 private:
  Heap& heap_;
  bool widens_;
  bool has_grown_ = false;
  int depth_ = 0;
};

}  // namespace

Datum Join(Heap& heap, Datum a, Datum b) { return Joiner(heap, false).Values(a, b); }

Datum AnyOf(Heap& heap, std::span<const Datum> values) {
  Datum any = values.empty() ? Datum() : values[0];
  for (const Datum each : values) any = Join(heap, any, each);
  return any;
}

Datum WithoutAbsent(Heap& heap, Datum datum) {
  if (!datum || !MayBeAbsent(datum)) return datum;
  return AnyOf(heap, std::span(datum->items()).first(datum->items().size() - 1));
}

Items JoinItems(Heap& heap, const Items& a, const Items& b) {
  return Joiner(heap, false).Sequences(a, b);
}

void Merge(Heap& heap, std::span<Snapshot> snapshots) {
  Joiner joiner(heap, false);
  for (size_t first = 0; first < snapshots.size(); ++first) {
    for (auto& [object, own] : snapshots[first].changes) {
      joiner.is_ordered = object->type == Type::kDict && object->cls != nullptr;
      const auto existed = [&object = object](const Snapshot& each) {
        return object->born <= each.time;
      };
      Contents all = std::move(own);
      bool is_unchanged_in_one = std::ranges::any_of(snapshots.first(first), existed);
      for (Snapshot& later : snapshots.subspan(first + 1)) {
        const auto other = later.changes.extract(object);
        if (other) joiner.Into(all, other.mapped());
        is_unchanged_in_one |= !other && existed(later);
      }
      if (is_unchanged_in_one) joiner.Into(all, object->contents);
      if (!object->is_dead) heap.Write(object) = std::move(all);
    }
  }
}

bool Widen(Heap& heap, const Snapshot& after) {
  Joiner joiner(heap, true);
  for (const auto& [object, contents] : after.changes) joiner.Into(heap.Write(object), contents);
  return joiner.has_grown();
}

}  // namespace irtool::interpreter
