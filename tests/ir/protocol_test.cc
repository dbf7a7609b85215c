#include "ir/cpp/protocol.h"

#include <gtest/gtest.h>

#include "ir/support/text.h"
#include "ir/tree/source.h"

namespace irtool::cpp {
namespace {

TEST(Protocol, RefusesANumberThatIsNoInteger) {
  const std::string text = ToJson(Unit{.inclusions = {{.path = "/a.cc", .hash = 77}}});
  EXPECT_EQ(ReadUnit(text).inclusions.at(0).hash, 77U);
  EXPECT_THROW(ReadUnit(Replaced(text, "77", "1e92")), InputError);
}

}  // namespace
}  // namespace irtool::cpp
