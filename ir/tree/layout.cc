#include "ir/tree/layout.h"

#include <algorithm>

#include "ir/tree/source.h"

namespace irtool {

constexpr size_t kNotFound = std::string_view::npos;

size_t FindOutsideComments(std::string_view gap, char wanted) {
  for (size_t i = 0; i < gap.size(); ++i) {
    if (gap[i] == wanted) return i;
    if (gap[i] == '#') i = gap.find_first_of("\r\n", i);
    if (i == kNotFound) break;
  }
  return kNotFound;
}

std::string_view TakeLineEnd(std::string_view& gap) {
  size_t at = 0;
  while (at < gap.size() && !IsLineBreak(gap[at]) && gap[at] != '#')
    at = gap[at] == '\\' ? SkipLineBreak(gap, at + 1) : at + 1;
  if (at < gap.size() && gap[at] == '#') {
    const std::string_view line = gap.substr(0, gap.find('\n', at));
    at = std::min(line.find('\r', at), line.size());
  }
  if (at >= gap.size()) return {};
  const std::string_view line_end = gap.substr(0, SkipLineBreak(gap, at));
  gap.remove_prefix(line_end.size());
  return line_end;
}

void SplitBeforeStatement(std::string_view text, bool at_line_start, Layout& layout) {
  std::string_view rest = text;
  layout.starts_line = at_line_start || !TakeLineEnd(rest).empty();
  if (!layout.starts_line) {
    layout.gap = text;
    return;
  }

  size_t comments_begin = text.size() - rest.size();
  // A comment at another depth than the statement's is about something else.
  const std::string_view indent = rest.substr(rest.find_last_of("\r\n") + 1);
  for (std::string_view line = TakeLineEnd(rest); !line.empty(); line = TakeLineEnd(rest)) {
    const bool attached = line.starts_with(indent) && line[indent.size()] == '#';
    if (!attached) comments_begin = text.size() - rest.size();
  }
  layout.gap = text.substr(0, comments_begin);
  layout.comments = text.substr(comments_begin, text.size() - rest.size() - comments_begin);
  layout.indent = rest;
}

}  // namespace irtool
