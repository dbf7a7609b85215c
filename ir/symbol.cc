#include "ir/symbol.h"

#include <functional>
#include <utility>

namespace irtool {

uint32_t SymbolTable::Hash(std::string_view text) {
  return static_cast<uint32_t>(std::hash<std::string_view>()(text));
}

size_t SymbolTable::SlotOf(std::string_view text, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t index = hash & mask;; index = (index + 1) & mask) {
    const Slot& slot = slots_[index];
    if (slot.symbol == Symbol::kNone || (slot.hash == hash && Text(slot.symbol) == text)) {
      return index;
    }
  }
}

Symbol SymbolTable::Intern(std::string_view text) {
  const uint32_t hash = Hash(text);
  Slot& slot = slots_[SlotOf(text, hash)];
  if (slot.symbol != Symbol::kNone) return slot.symbol;

  char* copy = static_cast<char*>(characters_.allocate(text.size(), 1));
  text.copy(copy, text.size());
  const auto symbol = static_cast<Symbol>(texts_.size());
  texts_.emplace_back(copy, text.size());
  slot = {symbol, hash};
  if (texts_.size() * 2 > slots_.size()) Grow();
  return symbol;
}

void SymbolTable::Grow() {
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 4))) {
    if (slot.symbol != Symbol::kNone) slots_[SlotOf(Text(slot.symbol), slot.hash)] = slot;
  }
}

}  // namespace irtool
