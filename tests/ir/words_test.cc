#include "ir/support/words.h"

#include <gtest/gtest.h>

namespace irtool {
namespace {

TEST(Words, MatchesWholeWordsOnly) {
  constexpr Words kWords{"a abs add add_ sum t "};
  for (const char* word : {"a", "abs", "add", "add_", "sum", "t"}) {
    EXPECT_TRUE(kWords.Contains(word) && kWords.ContainsSorted(word)) << word;
  }
  for (const char* word : {"", "ab", "bs", "adds", "z"}) {
    EXPECT_FALSE(kWords.Contains(word) || kWords.ContainsSorted(word)) << word;
  }
}

}  // namespace
}  // namespace irtool
