#include "bindings/cli/server/document.h"

#include <algorithm>
#include <cstdlib>

#include "ir/support/file.h"
#include "rewrite/report/diff.h"
#include "rewrite/report/report.h"

namespace irtool::server {
namespace {

std::string PathOf(const std::string& uri) {
  constexpr std::string_view kScheme = "file://";
  if (!uri.starts_with(kScheme)) return "";
  std::string path;
  for (size_t at = uri.find('/', kScheme.size()); at < uri.size(); ++at) {
    const bool is_escape = uri[at] == '%';
    path += is_escape ? static_cast<char>(std::strtol(uri.substr(at + 1, 2).c_str(), nullptr, 16))
                      : uri[at];
    at += is_escape ? 2 : 0;
  }
  return RealPath(path);
}

// For one byte of UTF-8.
int UnitsOf(unsigned char byte) { return byte >= 0xF0 ? 2 : ((byte & 0xC0) != 0x80 ? 1 : 0); }

uint32_t StartOf(const Source& source, int line) {
  const auto size = static_cast<uint32_t>(source.text().size());
  if (line >= source.LineOf(size)) return size;
  return static_cast<uint32_t>(source.Line(line + 1).data() - source.text().data());
}

std::vector<std::string> LinesOf(const Source& source) {
  std::vector<std::string> lines;
  for (int line = 0; StartOf(source, line) < source.text().size(); ++line) {
    const uint32_t start = StartOf(source, line);
    lines.push_back(source.text().substr(start, StartOf(source, line + 1) - start));
  }
  return lines;
}

// What was replaced in a text, and how long its replacement is.
struct Splice {
  Span old;
  uint32_t size = 0;

  static Splice Between(std::string_view before, std::string_view after) {
    const auto same = std::ranges::mismatch(before, after).in1 - before.begin();
    const auto tail =
        std::mismatch(before.rbegin(), before.rend() - same, after.rbegin(), after.rend() - same)
            .first -
        before.rbegin();
    const auto end = [&](std::string_view text) {
      return static_cast<uint32_t>(text.size() - tail);
    };
    const auto begin = static_cast<uint32_t>(same);
    return {{begin, end(before)}, end(after) - begin};
  }

  void Move(Span& span) const {
    const auto moved = [&](uint32_t at) {
      return at >= old.end ? at - old.end + old.begin + size : std::min(at, old.begin);
    };
    const uint32_t end = span.end > old.begin ? moved(span.end) : span.end;
    span = {std::min(moved(span.begin), end), end};
  }
};

}  // namespace

std::string UriOf(const std::string& path) { return "file://" + EscapedForUri(AbsolutePath(path)); }

Document::Document(std::string uri, std::string text) : uri_(std::move(uri)), path_(PathOf(uri_)) {
  SetText(std::move(text));
}

void Document::SetText(std::string text) {
  const size_t size = text.size();
  source_ = Source::FromText(std::move(text));
  has_bom_ = source_.text().size() < size;
}

void Document::Apply(const Json& change) {
  const std::string before = source_.text();
  std::string text = change.at("text");
  Splice splice;
  if (change.contains("range") && !change["range"].is_null()) {
    splice = {SpanOf(change["range"]), static_cast<uint32_t>(text.size())};
    text = std::string(before).replace(splice.old.begin, splice.old.end - splice.old.begin, text);
    SetText(source_.Encode(text));
  } else {
    SetText(std::move(text));
    splice = Splice::Between(before, source_.text());
  }
  const Span added{splice.old.begin, splice.old.begin + splice.size};
  if (edited_) splice.Move(*edited_);
  const Span earlier = edited_.value_or(added);
  edited_ = {std::min(earlier.begin, added.begin), std::max(earlier.end, added.end)};
  for (auto* list : {&findings, &shape_findings}) {
    for (Finding& finding : *list) splice.Move(finding.span);
    std::erase_if(*list, [](const Finding& each) { return each.span.begin == each.span.end; });
  }
  for (auto* list : {&hints.shapes, &hints.layers}) {
    for (viz::Hint& hint : *list) splice.Move(hint.span);
    std::erase_if(*list, [](const viz::Hint& each) { return each.span.begin == each.span.end; });
  }
}

void Document::SetFindings(std::vector<Finding> found, bool is_whole) {
  if (is_whole) {
    findings = std::move(found);
    has_been_checked_ = true;
    edited_.reset();
    return;
  }
  const auto is_new = [&](const Finding& each) { return edited_ && Touch(each.span, *edited_); };
  std::erase_if(findings, is_new);
  std::ranges::copy_if(found, std::back_inserter(findings), is_new);
  std::ranges::stable_sort(findings, {}, [](const Finding& each) { return each.span.begin; });
}

uint32_t Document::OffsetOf(const Json& position) const {
  const int line = std::max(position.at("line").get<int>(), 0);
  const std::string& text = source_.text();
  uint32_t at = StartOf(source_, line);
  int64_t units = position.at("character").get<int64_t>() - (line == 0 && has_bom_ ? 1 : 0);
  for (; at < text.size() && !IsLineBreak(text[at]) && units >= UnitsOf(text[at]); ++at)
    units -= UnitsOf(text[at]);
  return at;
}

Span Document::SpanOf(const Json& range) const {
  const uint32_t begin = OffsetOf(range.at("start"));
  return {begin, std::max(begin, OffsetOf(range.at("end")))};
}

Json Document::PositionOf(uint32_t offset) const {
  offset = std::min(offset, static_cast<uint32_t>(source_.text().size()));
  const int line = source_.LineOf(offset) - 1;
  int units = line == 0 && has_bom_ ? 1 : 0;
  for (uint32_t at = StartOf(source_, line); at < offset; ++at)
    units += UnitsOf(source_.text()[at]);
  return {{"line", line}, {"character", units}};
}

Json Document::RangeOf(Span span) const {
  return {{"start", PositionOf(span.begin)}, {"end", PositionOf(span.end)}};
}

Json Document::EditsTo(const std::string& text) const {
  const std::vector<std::string> before = LinesOf(source_);
  const std::vector<std::string> after = LinesOf(Source::FromText(text));
  auto pairs = CommonItems(before, after);
  pairs.emplace_back(before.size(), after.size());
  Json edits = Json::array();
  size_t i = 0;
  size_t j = 0;
  for (const auto& [old_line, new_line] : pairs) {
    std::string lines;
    for (; j < new_line; ++j) lines += after[j];
    const Span old{StartOf(source_, static_cast<int>(i)),
                   StartOf(source_, static_cast<int>(old_line))};
    if (i < old_line || !lines.empty())
      edits.push_back({{"range", RangeOf(old)}, {"newText", lines}});
    i = old_line + 1;
    ++j;
  }
  return edits;
}

}  // namespace irtool::server
