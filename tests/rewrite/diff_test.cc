#include "rewrite/report/diff.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <sstream>
#include <vector>

namespace irtool {
namespace {

TEST(Diff, HasContextAndMarksAMissingNewline) {
  EXPECT_EQ(UnifiedDiff("a b.py", "1\n2\n3\n4\n5\n6", "1\n2\n3\n4\n5\nsix"),
            "--- a/a b.py\t\n+++ b/a b.py\t\n@@ -3,4 +3,4 @@\n 3\n 4\n 5\n"
            "-6\n\\ No newline at end of file\n+six\n\\ No newline at end of file\n");
  EXPECT_EQ(UnifiedDiff("a.py", "same", "same"), "");
}

size_t CommonLength(const std::string& a, const std::string& b) {
  std::vector<std::vector<size_t>> best(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) {
      best[i + 1][j + 1] = a[i] == b[j] ? best[i][j] + 1 : std::max(best[i][j + 1], best[i + 1][j]);
    }
  }
  return best.back().back();
}

std::string OneToALine(const std::string& letters) {
  std::string text;
  for (const char letter : letters) text.append(1, letter).append("\n");
  return text;
}

TEST(Diff, IsShortestAndTurnsOneTextIntoTheOther) {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    const auto letter = [&] { return static_cast<char>('a' + random() % 4); };
    std::string a(random() % 40, ' ');
    std::ranges::generate(a, letter);
    std::string b = a;
    for (auto edits = random() % 12; edits > 0; --edits) {
      b.replace(random() % (b.size() + 1), random() % 3, random() % 3, letter());
    }

    std::istringstream diff(UnifiedDiff("f", OneToALine(a), OneToALine(b)));
    std::string patched;
    size_t read = 0;
    size_t removed = 0;
    for (std::string line; std::getline(diff, line);) {
      if (line.starts_with("@@")) {
        const size_t first = std::max<size_t>(std::stoul(line.substr(4)), 1) - 1;
        patched += a.substr(read, first - read);
        read = first;
      } else if (line.size() == 2) {
        if (line[0] != '-') patched += line[1];
        if (line[0] == '+') continue;
        ASSERT_EQ(a.at(read++), line[1]);
        removed += line[0] == '-' ? 1 : 0;
      }
    }
    ASSERT_EQ(patched + a.substr(read), b);
    ASSERT_EQ(a.size() - removed, CommonLength(a, b)) << a << " " << b;
  }
}

}  // namespace
}  // namespace irtool
