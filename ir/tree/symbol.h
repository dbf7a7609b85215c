// Interned names, so that comparing two is comparing integers.
#pragma once

#include <bit>
#include <bitset>
#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace irtool {

// Meaningful only in the table that made it.
enum class Symbol : uint32_t { kNone = 0 };

class SymbolTable {
 public:
  static constexpr size_t kFirstSlots = 1024;
  // Outlasts a table, and rules out most of the texts that it lacks: their bit is clear.
  using Sketch = std::bitset<kFirstSlots>;
  static size_t BitInSketch(std::string_view text);

  SymbolTable() {
    entries_.reserve(kFirstSlots / 16);
    entries_.emplace_back();
  }

  // A copy would point at the texts of the original.
  SymbolTable(SymbolTable&&) = default;
  SymbolTable& operator=(SymbolTable&&) = default;

  Symbol Intern(std::string_view text) {
    const Symbol known = Find(text);
    return known != Symbol::kNone ? known : InternLasting(copies_.emplace_front(text));
  }
  // For text that outlives the table.
  Symbol InternLasting(std::string_view text);
  // Symbol::kNone if `text` was never interned.
  Symbol Find(std::string_view text) const { return slots_[SlotOf(text)]; }
  std::string_view Text(Symbol symbol) const { return entries_[static_cast<size_t>(symbol)].text; }
  // Every symbol is below this.
  size_t size() const { return entries_.size(); }
  const Sketch& sketch() const { return sketch_; }

 private:
  static constexpr int kFirstShift = 64 - std::countr_zero(kFirstSlots);
  static constexpr size_t kWholeKey = 16;

  // A text's two ends. With the size, they tell apart all texts of up to kWholeKey bytes.
  struct Key {
    uint64_t head = 0;
    uint64_t tail = 0;
  };
  struct Entry {
    std::string_view text;
    Key key;
  };

  static Key KeyOf(std::string_view text);
  template <bool kIsLong>
  static uint64_t HashOf(Key key, std::string_view text);
  template <bool kIsLong>
  size_t SlotOf(Key key, std::string_view text) const;
  size_t SlotOf(std::string_view text) const;
  Symbol InternLong(std::string_view text);
  Symbol Add(std::string_view text, Symbol& slot);
  void Fill(Symbol& slot, Symbol symbol);
  void Grow();

  std::forward_list<std::string> copies_;
  std::vector<Entry> entries_;
  std::vector<Symbol> slots_{kFirstSlots};  // Open addressing; a power of two, at most half full.
  int shift_ = kFirstShift;
  // The slots that were ever filled, scaled down. A text's own slot is, by it or by an earlier one.
  Sketch sketch_;
};

}  // namespace irtool
