// What `irtool-clang` answers is refused, or survives being written and read again.
#include "ir/cpp/protocol.h"
#include "tests/fuzz/fuzz.h"

namespace irtool::fuzz {

void Check(std::string_view input) {
  std::string written;
  try {
    written = cpp::ToJson(cpp::ReadUnit(input));
  } catch (const InputError&) {
    return;
  }
  Require(cpp::ToJson(cpp::ReadUnit(written)) == written, "the unit changed on the way");
}

}  // namespace irtool::fuzz
