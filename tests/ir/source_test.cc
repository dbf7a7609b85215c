#include "ir/tree/source.h"

#include <gtest/gtest.h>

namespace irtool {
namespace {

InputError ErrorOf(std::string bytes) {
  try {
    Source::FromBytes(std::move(bytes));
  } catch (const InputError& error) {
    return error;
  }
  return InputError("accepted");
}

TEST(Source, DecodesWhatIsDeclaredAndEncodesBack) {
  const std::pair<std::string, std::string> cases[] = {
      {"# coding: gbk\n# \xD6\xD0\n", "中"},
      {"#!/bin/sh\r# vim: set fileencoding=latin-1 :\r# \xE9\r", "é"},
      {"\n# -*- coding: iso_8859_1 -*-\n# \xE9\n", "é"},
      {"# coding=euc_kr\n# \xB0\xA1\n", "가"},
      {"# coding: shift_jis\n# \x83\x5C \\\n", "ソ \\"},
      {"# coding: utf_8_sig\n# 中\n", "中"},
      {"\xEF\xBB\xBF# 中\n", "中"},
  };
  for (const auto& [bytes, expected] : cases) {
    const Source source = Source::FromBytes(bytes);
    EXPECT_NE(source.text().find(expected), std::string::npos) << bytes;
    EXPECT_EQ(source.Encode(source.text()), bytes);
  }
}

TEST(Source, LocatesBytesThatAreNotInTheEncoding) {
  const InputError error = ErrorOf("x = 1\r\ny = '中\xD6\xD0'\n");
  EXPECT_EQ(error.position().line, 2);
  EXPECT_EQ(error.position().column, 7);
  EXPECT_EQ(ErrorOf("x = 1\n# coding: gbk\n# \xD6\xD0\n").position().line, 3);
  EXPECT_STREQ(ErrorOf("# coding: klingon\n").what(), "unknown encoding `klingon`");
  EXPECT_EQ(ErrorOf("\xEF\xBB\xBF# coding: gbk\n").position().line, 1);
}

TEST(Source, RefusesToRespellCharactersThatWereNotEdited) {
  // CP932 has two codes for this character, and iconv writes the other.
  const std::string bytes = "# coding: cp932\n# \x87\x90\n";
  const Source source = Source::FromBytes(bytes);
  EXPECT_EQ(source.Bytes(), bytes);
  EXPECT_THROW(source.Encode(source.text()), InputError);
}

TEST(Source, RefusesInputPastTheLimit) {
  EXPECT_THROW(Source::FromText(std::string(kMaxSourceBytes + 1, '\n')), InputError);
}

}  // namespace
}  // namespace irtool
