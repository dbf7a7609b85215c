#include "ir/operators/size.h"

#include <gtest/gtest.h>

#include <random>

namespace irtool {
namespace {

// A size, and its value where B is 3 and H is 37.
struct Sample {
  Size size;
  int64_t value = 0;
};

// Python's.
int64_t Floor(int64_t a, int64_t b) { return (a - (a % b + b) % b) / b; }

TEST(Size, EqualExpressionsGetOneSpelling) {
  const Size h("H", 1);
  const Size half = *FloorQuotient(*Sum(h, Size(1)), Size(2));
  EXPECT_EQ(half.Text(), "(H + 1) // 2");
  EXPECT_EQ(Sum(*FloorQuotient(*Sum(h, Size(1), -1), Size(2)), Size(1))->Text(), half.Text());
  EXPECT_EQ(FloorQuotient(half, Size(2))->Text(), "(H + 1) // 4");
  EXPECT_EQ(FloorQuotient(*Product(*Product(h, Size(6)), half), half)->Text(), "6 * H");
}

TEST(Size, OverflowGivesNothing) {
  EXPECT_FALSE(Product(Size(int64_t{1} << 40), Size(int64_t{1} << 40)));
  EXPECT_FALSE(FloorQuotient(Size("H", 1), Size(0)));
}

TEST(Size, WhatItClaimsHoldsOfRandomExpressions) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): a test must repeat.
  for (int round = 0; round < 300; ++round) {
    std::vector<Sample> pool{{Size("B", 1), 3}, {Size("H", 1), 37}, {Size(2), 2}, {Size(3), 3}};
    std::map<std::string, int64_t> values;
    for (int step = 0; step < 12; ++step) {
      const Sample a = pool[random() % pool.size()];
      const Sample b = pool[random() % pool.size()];
      if (b.value <= 0 || std::abs(a.value) > 100000 || b.value > 100000) continue;
      const std::pair<std::optional<Size>, int64_t> results[] = {
          {Sum(a.size, b.size), a.value + b.value},
          {Sum(a.size, b.size, -1), a.value - b.value},
          {Product(a.size, b.size), a.value * b.value},
          {FloorQuotient(a.size, b.size), Floor(a.value, b.value)},
          {Remainder(a.size, b.size), a.value - b.value * Floor(a.value, b.value)}};
      const auto& [size, value] = results[random() % std::size(results)];
      if (!size) continue;
      EXPECT_EQ(size->number().value_or(value), value) << size->Text();
      EXPECT_LE(size->Least().value_or(value), value) << size->Text();
      EXPECT_EQ(values.try_emplace(size->Text(), value).first->second, value) << size->Text();
      pool.push_back({*size, value});
    }
  }
}

}  // namespace
}  // namespace irtool
