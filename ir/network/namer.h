// Hands out names that are not taken: `x`, then `x_1`, `x_2`.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace irtool::network {

class Namer {
 public:
  void Reserve(std::string_view name) { next_.try_emplace(std::string(name), 1); }

  std::string Fresh(const std::string& base) {
    const auto [entry, is_new] = next_.try_emplace(base, 1);
    if (is_new) return base;
    for (int& suffix = entry->second;;) {
      std::string name = base + "_" + std::to_string(suffix++);
      if (next_.try_emplace(name, 1).second) return name;
    }
  }

 private:
  std::unordered_map<std::string, int> next_;  // The suffix to try first.
};

}  // namespace irtool::network
