#include "ir/python/lexer.h"

#include <gtest/gtest.h>

#include "tests/support/parse.h"

namespace irtool::testing {
namespace {

// The tokens of the text after `offset`, and any error.
std::string TokensOf(const std::string& text, uint32_t offset, size_t size) {
  const python::Tokens tokens = python::Lex(text);
  std::string listed;
  for (const python::Token* token = tokens.list.data();
       token->kind != python::TokenKind::kEnd && token->kind != python::TokenKind::kError;
       ++token) {
    if (token->begin >= offset + size) break;
    listed += std::to_string(static_cast<int>(token->kind)) + ":" +
              text.substr(token->begin, token->end - token->begin) + " ";
  }
  return tokens.error
             ? listed + std::to_string(tokens.error->offset - offset) + tokens.error->message
             : listed;
}

// A short text is scanned byte by byte, and a long one by masks of 64 bytes.
TEST(Lexer, GivesTheSameTokensWhereverABlockEnds) {
  for (const std::string& line : std::vector<std::string>{
           "a.b(c=1, d=[2.5, .5, 10])[e:=f] if not g else {h: -i ** 2 // j}\n",
           "1if x else 0x1f->a<=b>>c!=d...\n", "continue continued nonlocal nonlocals None_ é aé\n",
           "r'a' b\"c\" f'{a[0]:>{b}} {c!r}' rb\n", "(a,\r\n\tb \\\n)  # c\n", "a <> b\n", "f(a]\n",
           "a)\n", "1a\n", "a $ b\n", "x " + Repeat("n", 70) + " y\n"}) {
    const std::string expected = TokensOf(line, 0, line.size());
    for (uint32_t offset = 2; offset < 140; ++offset) {
      const std::string text = std::string(offset - 1, '#') + "\n" + line + std::string(200, '#');
      ASSERT_EQ(TokensOf(text, offset, line.size()), expected) << offset;
    }
  }
}

}  // namespace
}  // namespace irtool::testing
