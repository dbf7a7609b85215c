#include "ir/tree/symbol.h"

#include <cstring>

namespace irtool {
namespace {

template <typename Word>
uint64_t Load(const char* at) {
  Word word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

}  // namespace

[[gnu::always_inline]] inline SymbolTable::Key SymbolTable::KeyOf(std::string_view text) {
  const char* at = text.data();
  const size_t size = text.size();
  if (size >= 4) {
    const size_t step = size >= 8 ? 4 : 0;
    const char* last = at + size - 4;
    return {Load<uint32_t>(at) << 32 | Load<uint32_t>(at + step),
            Load<uint32_t>(last) << 32 | Load<uint32_t>(last - step)};
  }
  if (size == 0) return {};
  return {Load<uint8_t>(at) << 8 | Load<uint8_t>(at + size / 2), Load<uint8_t>(at + size - 1)};
}

template <bool kIsLong>
[[gnu::always_inline]] inline uint64_t SymbolTable::HashOf(Key key, std::string_view text) {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  const auto mix = [](uint64_t hash, uint64_t word) { return (std::rotl(hash, 32) ^ word) * kOdd; };
  uint64_t hash = (key.head + text.size()) * kOdd;
  for (size_t at = 8; kIsLong && at + 8 < text.size(); at += 8)
    hash = mix(hash, Load<uint64_t>(&text[at]));
  return mix(hash, key.tail);
}

size_t SymbolTable::BitInSketch(std::string_view text) {
  return HashOf<true>(KeyOf(text), text) >> kFirstShift;
}

template <bool kIsLong>
[[gnu::always_inline]] inline size_t SymbolTable::SlotOf(Key key, std::string_view text) const {
  for (size_t index = HashOf<kIsLong>(key, text) >> shift_;;
       index = (index + 1) & (slots_.size() - 1)) {
    const Symbol symbol = slots_[index];
    if (symbol == Symbol::kNone) return index;
    const Entry& entry = entries_[static_cast<size_t>(symbol)];
    if (entry.key.head == key.head && entry.key.tail == key.tail &&
        (kIsLong ? entry.text == text : entry.text.size() == text.size()))
      return index;
  }
}

size_t SymbolTable::SlotOf(std::string_view text) const {
  return text.size() > kWholeKey ? SlotOf<true>(KeyOf(text), text)
                                 : SlotOf<false>(KeyOf(text), text);
}

// The parser spends a tenth of its time here, so the rarer cases are calls of their own.
Symbol SymbolTable::InternLasting(std::string_view text) {
  if (text.size() > kWholeKey) return InternLong(text);
  Symbol& slot = slots_[SlotOf<false>(KeyOf(text), text)];
  return slot != Symbol::kNone ? slot : Add(text, slot);
}

[[gnu::noinline]] Symbol SymbolTable::InternLong(std::string_view text) {
  Symbol& slot = slots_[SlotOf<true>(KeyOf(text), text)];
  return slot != Symbol::kNone ? slot : Add(text, slot);
}

inline void SymbolTable::Fill(Symbol& slot, Symbol symbol) {
  slot = symbol;
  sketch_[static_cast<size_t>(&slot - slots_.data()) >> (kFirstShift - shift_)] = true;
}

[[gnu::noinline]] Symbol SymbolTable::Add(std::string_view text, Symbol& slot) {
  const auto symbol = static_cast<Symbol>(entries_.size());
  Entry& entry = entries_.emplace_back();
  entry.text = text;
  entry.key = KeyOf(text);
  Fill(slot, symbol);
  if (entries_.size() * 2 > slots_.size()) Grow();
  return symbol;
}

[[gnu::noinline]] void SymbolTable::Grow() {
  slots_.assign(slots_.size() * 4, Symbol::kNone);
  shift_ -= 2;
  for (size_t i = 1; i < entries_.size(); ++i)
    Fill(slots_[SlotOf(entries_[i].text)], static_cast<Symbol>(i));
}

}  // namespace irtool
