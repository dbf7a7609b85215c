// Interned names, so that comparing two is comparing integers.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace irtool {

// Meaningful only in the table that made it.
enum class Symbol : uint32_t { kNone = 0 };

class SymbolTable {
 public:
  SymbolTable() {
    entries_.reserve(kFirstSlots / 4);
    entries_.emplace_back();
  }

  Symbol Intern(std::string_view text) {
    const Entry wanted = EntryFor(text);
    Symbol& slot = slots_[SlotOf(wanted)];
    return slot != Symbol::kNone ? slot : Add(wanted, slot);
  }
  // Symbol::kNone if `text` was never interned.
  Symbol Find(std::string_view text) const { return slots_[SlotOf(EntryFor(text))]; }
  std::string_view Text(Symbol symbol) const { return entries_[static_cast<size_t>(symbol)].text; }
  // Every symbol is below this.
  size_t size() const { return entries_.size(); }

 private:
  static constexpr size_t kFirstSlots = 2048;

  // With the size, the two ends tell apart all names of up to 16 bytes.
  struct Entry {
    std::string_view text;
    uint64_t head = 0;
    uint64_t tail = 0;
  };

  template <typename Word>
  static uint64_t Load(const char* at) {
    Word word = 0;
    std::memcpy(&word, at, sizeof word);
    return word;
  }

  static Entry EntryFor(std::string_view text) {
    const char* at = text.data();
    const size_t size = text.size();
    if (size >= 8) return {text, Load<uint64_t>(at), Load<uint64_t>(at + size - 8)};
    if (size >= 4) return {text, Load<uint32_t>(at), Load<uint32_t>(at + size - 4)};
    if (size == 0) return {text};
    return {text, Load<uint8_t>(at) << 8 | Load<uint8_t>(at + size / 2),
            Load<uint8_t>(at + size - 1)};
  }

  size_t SlotOf(const Entry& wanted) const {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    const size_t size = wanted.text.size();
    const auto mix = [](uint64_t hash, uint64_t word) { return (hash ^ hash >> 32 ^ word) * kOdd; };
    uint64_t hash = mix(size, wanted.head);
    for (size_t at = 8; at + 8 < size; at += 8) hash = mix(hash, Load<uint64_t>(&wanted.text[at]));
    hash = mix(hash, wanted.tail);
    for (size_t index = hash >> shift_;; index = (index + 1) & (slots_.size() - 1)) {
      const Symbol symbol = slots_[index];
      const Entry& entry = entries_[static_cast<size_t>(symbol)];
      if (symbol == Symbol::kNone ||
          (entry.head == wanted.head && entry.tail == wanted.tail && entry.text.size() == size &&
           (size <= 16 || entry.text == wanted.text)))
        return index;
    }
  }

  Symbol Add(Entry entry, Symbol& slot);

  std::vector<std::vector<char>> characters_;  // No chunk outgrows its capacity, so texts stay put.
  std::vector<Entry> entries_;
  std::vector<Symbol> slots_{kFirstSlots};  // Open addressing; a power of two, at most half full.
  int shift_ = 64 - std::countr_zero(kFirstSlots);
};

}  // namespace irtool
