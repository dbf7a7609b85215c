#include "ir/interpreter/library/sources.h"

#include <utility>

namespace irtool::interpreter {

const std::string_view* SourceOfStandIn(std::string_view module) {
  static constexpr std::pair<std::string_view, std::string_view> kStandIns[] = {
#include "stand_ins.inc"
  };
  for (const auto& [name, source] : kStandIns) {
    if (name == module) return &source;
  }
  return nullptr;
}

}  // namespace irtool::interpreter
