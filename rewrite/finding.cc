#include "rewrite/finding.h"

#include <algorithm>

namespace irtool {

Excerpt MakeExcerpt(int number, std::string_view line, size_t begin, size_t end) {
  constexpr size_t kContext = 100;
  const auto character_start = [&](size_t at) {
    at = std::min(at, line.size());
    while (at > 0 && at < line.size() && (line[at] & 0xC0) == 0x80) --at;
    return at;
  };
  begin = character_start(begin);
  end = character_start(std::clamp(end, begin, begin + kContext));
  const size_t first = character_start(begin - std::min(begin, kContext));
  const size_t last = character_start(end + kContext);

  Excerpt excerpt{number, first > 0 ? "..." : "", std::string(line.substr(begin, end - begin)),
                  std::string(line.substr(end, last - end))};
  excerpt.before += line.substr(first, begin - first);
  if (last < line.size()) excerpt.after += "...";
  return excerpt;
}

void Locate(Finding& finding, const Source& source, Span span) {
  finding.begin = source.PositionOf(span.begin);
  finding.end = source.PositionOf(span.end);
  finding.span = span;
  const int first = source.LineOf(span.begin);
  const int last = source.LineOf(span.end);
  for (const int number : {first, last}) {
    const std::string_view line = source.Line(number);
    const auto start = static_cast<size_t>(line.data() - source.text().data());
    const size_t begin = number == first ? span.begin - start : line.find_first_not_of(" \t");
    finding.excerpts.push_back(
        MakeExcerpt(source.PositionOfLine(number).line, line, begin, span.end - start));
    if (first == last) break;
  }
}

}  // namespace irtool
