#include "ir/support/byte_masks.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace irtool {
namespace {

TEST(ByteMasks, FindAWordAndAByteAtEveryPlace) {
  for (size_t place = 0; place + 4 <= 200; ++place) {
    std::string text(200, 'f');
    EXPECT_FALSE(HasSubstring(text.replace(place, 4, "fq16"), "fp16")) << place;
    EXPECT_TRUE(HasSubstring(text.replace(place, 4, "fp16"), "fp16")) << place;
    std::vector<size_t> found;
    ForEachWhere(text, [](auto c) { return c == '6'; }, [&](size_t at) { found.push_back(at); });
    EXPECT_EQ(found, std::vector{place + 3});
  }
}

}  // namespace
}  // namespace irtool
