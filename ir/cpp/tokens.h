// The tokens of a C++ file as it is written, with every branch of `#if` and no macro expanded.
#pragma once

#include <limits>
#include <string_view>
#include <vector>

#include "ir/tree/source.h"

namespace irtool::cpp {

inline constexpr size_t kNoToken = std::numeric_limits<size_t>::max();

struct Token {
  Span span;
  size_t directive = kNoToken;  // The `#` of the line that it is on.
  size_t branch = 0;
};

// The code between one `#if`, `#elif` or `#else` and the next. The first is the whole file.
struct Branch {
  size_t parent = 0;
  std::vector<size_t> tested;  // The names in the conditions that lead to it, within its parent.
};

struct Include {
  size_t hash = 0;  // Its first token; the path is two further.
  std::string_view path;
  bool is_nested = false;  // Inside braces.
};

// It refers to the text, which may be in any encoding that keeps ASCII.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  size_t size() const { return tokens_.size(); }
  const Token& operator[](size_t index) const { return tokens_[index]; }
  // Empty past either end.
  std::string_view Text(size_t index) const;
  bool IsName(size_t index) const;
  // Whether the tokens from `index` on are these words, all in one directive or outside any.
  bool Are(size_t index, std::string_view words) const;
  // Whether it is compiled if its branch is: code, or the body of a macro.
  bool IsCode(size_t index) const;
  // The token that begins at that byte, or kNoToken.
  size_t At(uint32_t offset) const;
  // The bracket that pairs with this one, or kNoToken.
  size_t Partner(size_t index) const { return index < size() ? partners_[index] : kNoToken; }

  const std::vector<Span>& comments() const { return comments_; }
  const std::vector<Include>& includes() const { return includes_; }
  // The names in all the conditions around a token.
  std::vector<std::string_view> Conditions(size_t index) const;
  // Whether `inner` is compiled only where `outer` is.
  bool Covers(size_t outer, size_t inner) const;

 private:
  void Scan();
  void Nest();
  size_t Enter(size_t hash, size_t branch);

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<size_t> partners_;
  std::vector<Span> comments_;
  std::vector<Branch> branches_{1};
  std::vector<Include> includes_;
};

}  // namespace irtool::cpp
