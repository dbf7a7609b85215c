#include "rewrite/passes/shapes/faults.h"

#include <algorithm>

#include "ir/support/file.h"

namespace irtool::shapes {
namespace {

uint32_t OffsetOf(const std::string& text, int line, uint32_t column) {
  size_t offset = 0;
  for (; line > 1 && offset < text.size(); --line)
    offset = SkipLineBreak(text, std::min(text.find_first_of("\r\n", offset), text.size()));
  return static_cast<uint32_t>(std::min(offset + column, text.size()));
}

}  // namespace

Span SpanOf(const network::Fault& fault, const Source& source) {
  const int line = fault.remark.line;
  return {OffsetOf(source.text(), line, fault.column),
          OffsetOf(source.text(), std::max(line, fault.end_line), fault.end_column)};
}

Finding FindingOf(const network::Fault& fault, const Source& source) {
  Finding finding{
      .pass = "shapes",
      .rule = "mismatch",
      .level = Level::kBreaks,
      .message = fault.remark.text,
      .advice = "make the two agree; `irtool show --shape` lists the shapes that lead here"};
  Locate(finding, source, SpanOf(fault, source));
  for (const network::Remark& origin : fault.origins) {
    if (origin.line == 0) continue;
    finding.notes.push_back(origin.path == fault.remark.path
                                ? Note{source.PositionOfLine(origin.line), origin.text}
                                : Note{{origin.line, 1}, origin.text, origin.path});
  }
  return finding;
}

}  // namespace irtool::shapes
