#include "ir/cpp/tokens.h"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <string>

#include "ir/support/words.h"

namespace irtool::cpp {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordByte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

// Past a backslash that joins two lines; `at` if there is none.
size_t SkipSplice(std::string_view text, size_t at) {
  if (text[at] != '\\') return at;
  const size_t end = text.find_first_not_of(" \t", at + 1);
  return end < text.size() && IsLineBreak(text[end]) ? SkipLineBreak(text, end) : at;
}

size_t Past(std::string_view text, std::string_view closer, size_t from) {
  const size_t found = text.find(closer, from);
  return found == std::string_view::npos ? text.size() : found + closer.size();
}

// Past `quote`, or else at the end of the line, which is where a line comment ends.
size_t SkipToQuote(std::string_view text, size_t at, std::string_view quote) {
  while (at < text.size() && !IsLineBreak(text[at])) {
    if (quote.starts_with(text[at])) return at + 1;
    at = std::max(SkipSplice(text, at), at + (text[at] == '\\' && !quote.empty() ? 2 : 1));
  }
  return std::min(at, text.size());
}

size_t EndOfToken(std::string_view text, size_t begin) {
  const std::string_view rest = text.substr(begin);
  if (rest[0] == '"' || rest[0] == '\'') return SkipToQuote(text, begin + 1, rest.substr(0, 1));
  if (!IsWordByte(rest[0]))
    return begin + (Words{"-> :: == != && || ##"}.Contains(rest.substr(0, 2)) ? 2 : 1);
  const auto end = std::ranges::find_if_not(
      rest, [&](char c) { return IsWordByte(c) || (IsDigit(rest[0]) && (c == '\'' || c == '.')); });
  const std::string_view word(rest.begin(), end);
  const size_t quote = begin + word.size();
  if (end == rest.end() || *end != '"' || !Words{"R LR uR UR u8R"}.Contains(word)) return quote;
  const std::string_view delimiter = text.substr(quote + 1, text.find('(', quote) - quote - 1);
  return Past(text, ")" + std::string(delimiter) + "\"", quote);
}

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) {
  Scan();
  Nest();
}

void Tokens::Scan() {
  size_t directive = kNoToken;
  bool starts_line = true;
  for (size_t at = 0, end = 0; at < text_.size(); at = end) {
    const std::string_view rest = text_.substr(at);
    const auto span = [&] { return Span{static_cast<uint32_t>(at), static_cast<uint32_t>(end)}; };
    end = std::max(SkipSplice(text_, at), at + 1);
    if (IsLineBreak(rest[0])) {
      directive = kNoToken;
      starts_line = true;
    } else if (rest.starts_with("//") || rest.starts_with("/*")) {
      end = rest[1] == '/' ? SkipToQuote(text_, at, "") : Past(text_, "*/", at + 2);
      comments_.push_back(span());
    } else if (end == at + 1 && std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
      if (starts_line && rest[0] == '#') directive = size();
      starts_line = false;
      const bool is_path =
          rest[0] == '<' && directive + 2 == size() && Text(size() - 1) == "include";
      end = is_path ? SkipToQuote(text_, at, ">") : EndOfToken(text_, at);
      tokens_.push_back({span(), directive});
    }
  }
}

// The branch that follows a directive.
size_t Tokens::Enter(size_t hash, size_t branch) {
  const std::string_view name = Text(hash + 1);
  if (name == "endif") return branches_[branch].parent;
  if (!name.starts_with("if") && !name.starts_with("el")) return branch;
  Branch next = name.starts_with("if") ? Branch{branch} : branches_[branch];
  const bool is_guard = name == "ifndef" && Are(hash + 3, "# define") &&
                        Text(hash + 5) == Text(hash + 2) &&
                        (hash + 6 >= size() || tokens_[hash + 6].directive != hash + 3);
  for (size_t i = hash + 2; !is_guard && i < size() && tokens_[i].directive == hash; ++i) {
    if (IsName(i) && Text(i) != "defined") next.tested.push_back(i);
  }
  branches_.push_back(std::move(next));
  return branches_.size() - 1;
}

void Tokens::Nest() {
  partners_.assign(size(), kNoToken);
  std::vector<size_t> open;
  size_t branch = 0;
  int braces = 0;
  for (size_t i = 0; i < size(); ++i) {
    const std::string_view text = Text(i);
    if (tokens_[i].directive == i) branch = Enter(i, branch);
    tokens_[i].branch = branch;
    if (tokens_[i].directive == kNoToken) braces += int{text == "{"} - int{text == "}"};
    if (text == "(" || text == "[" || text == "{") open.push_back(i);
    if ((text == ")" || text == "]" || text == "}") && !open.empty()) {
      partners_[partners_[i] = open.back()] = i;
      open.pop_back();
    }
    const std::string_view path = Text(i + 2);
    if (Are(i, "# include") && path.size() > 2 && tokens_[i + 2].directive == i && !IsName(i + 2))
      includes_.push_back({i, path.substr(1, path.size() - 2), braces > 0});
  }
}

std::string_view Tokens::Text(size_t index) const {
  if (index >= size()) return {};
  const Span span = tokens_[index].span;
  return text_.substr(span.begin, span.end - span.begin);
}

bool Tokens::IsName(size_t index) const {
  const std::string_view text = Text(index);
  return !text.empty() && IsWordByte(text[0]) && !IsDigit(text[0]) && text.back() != '"';
}

bool Tokens::Are(size_t index, std::string_view words) const {
  size_t at = index;
  for (const auto word : std::views::split(words, ' ')) {
    if (!std::ranges::equal(Text(at), word) || tokens_[at].directive != tokens_[index].directive)
      return false;
    ++at;
  }
  return true;
}

bool Tokens::IsCode(size_t index) const {
  const size_t hash = tokens_[index].directive;
  return hash == kNoToken || (Text(hash + 1) == "define" && index > hash + 2);
}

size_t Tokens::At(uint32_t offset) const {
  const auto found = std::ranges::lower_bound(tokens_, offset, {},
                                              [](const Token& token) { return token.span.begin; });
  const bool begins = found != tokens_.end() && found->span.begin == offset;
  return begins ? static_cast<size_t>(found - tokens_.begin()) : kNoToken;
}

std::vector<std::string_view> Tokens::Conditions(size_t index) const {
  std::vector<std::string_view> names;
  for (size_t branch = tokens_[index].branch; branch != 0; branch = branches_[branch].parent) {
    for (const size_t name : branches_[branch].tested) names.push_back(Text(name));
  }
  return names;
}

bool Tokens::Covers(size_t outer, size_t inner) const {
  size_t branch = tokens_[inner].branch;
  while (branch > tokens_[outer].branch) branch = branches_[branch].parent;
  return branch == tokens_[outer].branch;
}

}  // namespace irtool::cpp
