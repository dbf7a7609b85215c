// Splits Python source into tokens.
#pragma once

#include <string>
#include <vector>

#include "ir/python/token.h"
#include "ir/source.h"

namespace irtool::python {

struct SyntaxError {
  uint32_t offset = 0;
  std::string message;
};

struct Tokens {
  // Ends with kEnd, or with kError: the parser may find an earlier fault than the lexer's.
  std::vector<Token> list;
  SyntaxError error;
  std::vector<Span> comments;
};

// Comments and layout make no tokens: they stay in the text between nodes.
Tokens Lex(const std::string& text);

}  // namespace irtool::python
