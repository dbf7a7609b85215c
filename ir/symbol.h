// Interned names, so that comparing two is comparing integers.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

namespace irtool {

// Meaningful only in the table that made it.
enum class Symbol : uint32_t { kNone = 0 };

class SymbolTable {
 public:
  Symbol Intern(std::string_view text);
  // Symbol::kNone if `text` was never interned.
  Symbol Find(std::string_view text) const { return slots_[SlotOf(text, Hash(text))].symbol; }
  std::string_view Text(Symbol symbol) const { return texts_[static_cast<size_t>(symbol)]; }
  // Every symbol is below this.
  size_t size() const { return texts_.size(); }

 private:
  struct Slot {
    Symbol symbol = Symbol::kNone;
    uint32_t hash = 0;
  };

  static uint32_t Hash(std::string_view text);
  size_t SlotOf(std::string_view text, uint32_t hash) const;
  void Grow();

  std::pmr::monotonic_buffer_resource characters_;
  std::vector<std::string_view> texts_{1};
  std::vector<Slot> slots_{512};  // Open addressing; a power of two, at most half full.
};

}  // namespace irtool
