#include "ir/symbol.h"

#include <algorithm>

namespace irtool {

Symbol SymbolTable::Add(Entry entry, Symbol& slot) {
  constexpr size_t kChunk = 4096;
  const size_t size = entry.text.size();
  if (characters_.empty() || characters_.back().capacity() - characters_.back().size() < size)
    characters_.emplace_back().reserve(std::max(size, kChunk));
  std::vector<char>& chunk = characters_.back();
  chunk.insert(chunk.end(), entry.text.begin(), entry.text.end());
  entry.text = {chunk.data() + chunk.size() - size, size};

  const Symbol symbol = slot = static_cast<Symbol>(entries_.size());
  entries_.push_back(entry);
  if (entries_.size() * 2 <= slots_.size()) return symbol;
  slots_.assign(slots_.size() * 4, Symbol::kNone);
  shift_ -= 2;
  for (size_t i = 1; i < entries_.size(); ++i) slots_[SlotOf(entries_[i])] = static_cast<Symbol>(i);
  return symbol;
}

}  // namespace irtool
