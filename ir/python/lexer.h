// Splits Python source into tokens.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/python/token.h"
#include "ir/tree/source.h"

namespace irtool::python {

struct SyntaxError {
  uint32_t offset = 0;
  std::string message;
};

// Room for tokens, which is not cleared first.
class TokenList {
 public:
  Token* data() const { return tokens_.get(); }
  Token* limit() const { return limit_; }
  // Call it when the list is full. Returns the first free place.
  Token* Grow(size_t capacity);

 private:
  std::unique_ptr<Token[]> tokens_;
  Token* limit_ = nullptr;
};

struct Tokens {
  // Ends with kEnd, or with kError: the parser may find an earlier fault than the lexer's.
  TokenList list;
  std::optional<SyntaxError> error;
};

// Comments and layout make no tokens: they stay in the text between nodes.
Tokens Lex(const std::string& text, std::vector<Span>* comments = nullptr);
std::vector<Span> FindComments(const std::string& text);

}  // namespace irtool::python
