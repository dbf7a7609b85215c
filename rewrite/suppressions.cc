#include "rewrite/suppressions.h"

#include <algorithm>

#include "ir/python/characters.h"
#include "ir/python/lexer.h"
#include "ir/support/byte_masks.h"

namespace irtool {
namespace {

constexpr std::string_view kMarker = "irtool:";

// Steps over `word` and the blanks before it.
bool Consume(std::string_view& text, std::string_view word) {
  const std::string_view rest = text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
  if (rest.starts_with(word)) text = rest.substr(word.size());
  return rest.starts_with(word);
}

}  // namespace

Suppressions::Suppressions(const Source& python)
    : Suppressions(python, HasSubstring(python.text(), kMarker)
                               ? python::FindComments(python.text())
                               : std::vector<Span>()) {}

Suppressions::Suppressions(const Source& source, const std::vector<Span>& comments)
    : source_(source) {
  const std::string_view text = source.text();
  for (const Span span : comments) {
    const std::string_view comment = text.substr(span.begin, span.end - span.begin);
    const char* openers = comment[0] == '#' ? "#" : "/*";
    // It may follow another tool's, as in `# noqa  # irtool: ignore`.
    for (size_t at = 0; at != std::string_view::npos; at = comment.find_first_of(openers, at + 1)) {
      std::string_view rest = comment.substr(at + 1);
      if (!Consume(rest, kMarker) || !Consume(rest, "ignore")) continue;
      const int line = source.LineOf(span.begin);
      if (Consume(rest, "[")) {
        for (const std::string_view selector : SplitList(rest.substr(0, rest.find(']')))) {
          if (!selector.empty()) by_line_.emplace(line, selector);
        }
      } else if (rest.empty() || !python::IsNameByte(rest[0])) {
        by_line_.emplace(line, std::string_view());
      }
    }
  }
}

bool Suppressions::Silence(const Rule& rule, Span span) const {
  if (by_line_.empty()) return false;
  return std::any_of(by_line_.lower_bound(source_.LineOf(span.begin)),
                     by_line_.upper_bound(source_.LineOf(span.end)), [&](const auto& entry) {
                       return entry.second.empty() || entry.second == rule.name ||
                              rule.IsCoveredBy(entry.second);
                     });
}

}  // namespace irtool
