#include "ir/tree/symbol.h"

#include <gtest/gtest.h>

namespace irtool::testing {
namespace {

std::string NumberedName(size_t number) {
  return std::string(number % 40, 'n') + std::to_string(number);
}

TEST(SymbolTable, SketchHasEveryNameHoweverTheTableGrew) {
  SymbolTable symbols;
  for (size_t count = 1; count <= 2100; ++count) {
    symbols.Intern(NumberedName(count));
    for (size_t number = count % 100 == 0 ? 1 : count; number <= count; ++number)
      ASSERT_TRUE(symbols.sketch()[SymbolTable::BitInSketch(NumberedName(number))]) << number;
  }
}

TEST(SymbolTable, SketchOfASmallTableRulesOutMostOtherNames) {
  SymbolTable symbols;
  for (size_t number = 0; number < 100; ++number) symbols.Intern(NumberedName(number));
  int mistaken = 0;
  for (size_t number = 100; number < 1100; ++number)
    mistaken += symbols.sketch()[SymbolTable::BitInSketch(NumberedName(number))] ? 1 : 0;
  EXPECT_LT(mistaken, 200);
}

}  // namespace
}  // namespace irtool::testing
