#include "ir/tree/source.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <utility>

#include "ir/support/byte_masks.h"
#include "ir/tree/encoding.h"

namespace irtool {
namespace {

constexpr std::string_view kBom = "\xEF\xBB\xBF";

bool IsAllAscii(std::string_view text) {
  return std::accumulate(text.begin(), text.end(), uint8_t{0}, std::bit_or<uint8_t>()) < 0x80;
}

// The blocks that are not all ASCII. Only they can be invalid UTF-8.
std::string OtherThanAscii(std::string_view text) {
  constexpr size_t kBlock = 64;
  std::string blocks;
  if (IsAllAscii(text)) return blocks;
  for (size_t at = 0; at < text.size(); at += kBlock) {
    const std::string_view block = text.substr(at, kBlock);
    if (!IsAllAscii(block)) {
      blocks += block;
    } else if (!blocks.empty() && blocks.back() != ' ') {
      blocks += ' ';
    }
  }
  return blocks;
}

}  // namespace

std::string Position::InWords() const {
  return (cell > 0 ? "cell " + std::to_string(cell) + ", line " : "line ") + std::to_string(line);
}

Source Source::FromText(std::string text, std::shared_ptr<const Container> container) {
  if (text.size() > kMaxSourceBytes) {
    throw InputError("larger than the limit of " + std::to_string(kMaxSourceBytes >> 20) + " MiB");
  }
  Source source;
  source.has_bom_ = text.starts_with(kBom);
  if (source.has_bom_) text.erase(0, kBom.size());
  source.text_ = std::move(text);
  source.container_ = std::move(container);
  return source;
}

Source Source::FromBytes(std::string bytes) {
  Source source = FromText(std::move(bytes));
  const std::string_view declared = DeclaredEncoding(source.text_);
  const std::string encoding = declared.empty() ? kUtf8 : IconvName(declared);
  const std::string name(declared);
  const auto declaration_error = [&](const std::string& message) {
    return source.ErrorAt(static_cast<uint32_t>(declared.data() - source.text_.data()), message);
  };
  // Beside a byte order mark, Python refuses even `utf8`.
  if (source.has_bom_ && !name.empty() &&
      (encoding != kUtf8 || name.find_first_of("-_") == std::string::npos)) {
    throw declaration_error("a file with a byte order mark must declare `utf-8`, not `" + name +
                            "`");
  }
  if (encoding == kUtf8) {
    const std::string other = OtherThanAscii(source.text_);
    source.is_ascii_ = other.empty();
    if (source.is_ascii_ || Convert(other, kUtf8, kUtf8)->complete) return source;
  }

  std::optional<Conversion> decoded = Convert(source.text_, encoding, kUtf8);
  if (!decoded) throw declaration_error("unknown encoding `" + name + "`");

  std::string undecoded = std::exchange(source.text_, std::move(decoded->output));
  if (!decoded->complete) {
    throw source.ErrorAt(static_cast<uint32_t>(source.text_.size()),
                         name.empty()
                             ? "these bytes are not UTF-8: save the file as UTF-8, or declare its "
                               "encoding on the first line, as in `# coding: gbk`"
                             : "these bytes are not in the declared encoding `" + name + "`");
  }
  source.encoding_ = encoding;
  source.foreign_bytes_ = std::move(undecoded);
  return source;
}

std::string_view Source::newline() const {
  const std::string_view text = text_;
  const auto at = static_cast<size_t>(std::ranges::find_if(text, IsLineBreak) - text.begin());
  return at == text.size() ? "\n" : text.substr(at, SkipLineBreak(text, at) - at);
}

std::string Source::Bytes() const {
  if (container_ != nullptr) return container_->Bytes();
  return encoding_.empty() ? Encode(text_) : foreign_bytes_;
}

std::string Source::Encode(std::string_view text) const {
  if (container_ != nullptr) return container_->Encode(text);
  if (encoding_.empty()) return std::string(has_bom_ ? kBom : "").append(text);
  std::optional<Conversion> encoded = Convert(text, kUtf8, encoding_);
  // Some encodings have two spellings of one character, and iconv writes only one.
  const std::optional<Conversion> unedited = Convert(text_, kUtf8, encoding_);
  if (!encoded || !encoded->complete || !unedited || unedited->output != foreign_bytes_) {
    throw InputError("saving as " + encoding_ +
                     " would change other bytes: convert the file to UTF-8 first");
  }
  return std::move(encoded->output);
}

const std::vector<uint32_t>& Source::LineStarts() const {
  if (!line_starts_.empty()) return line_starts_;
  line_starts_.reserve(text_.size() / 32 + 1);
  line_starts_.push_back(0);
  const auto is_break = [](auto c) { return (c == '\n') | (c == '\r'); };
  ForEachWhere(text_, is_break, [&](size_t at) {
    if (text_[at] == '\n' || text_[at + 1] != '\n')
      line_starts_.push_back(static_cast<uint32_t>(at + 1));
  });
  return line_starts_;
}

int Source::LineOf(uint32_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(LineStarts(), offset) - LineStarts().begin());
}

Position Source::PositionOf(uint32_t offset) const {
  offset = std::min(offset, static_cast<uint32_t>(text_.size()));
  const auto next_line = std::ranges::upper_bound(LineStarts(), offset);
  Position position = PositionOfLine(static_cast<int>(next_line - LineStarts().begin()));
  position.column += static_cast<int>(CharactersBefore(offset) - CharactersBefore(next_line[-1]));
  return position;
}

Position Source::PositionOfLine(int number) const {
  if (!text_.starts_with(kCellMark)) return {number, 1};
  int head = std::clamp(number, 1, static_cast<int>(LineStarts().size()));
  while (!Line(head).starts_with(kCellMark)) --head;
  const std::string cell(Line(head).substr(kCellMark.size()));
  return {std::max(number - head, 1), 1, static_cast<int>(std::strtol(cell.c_str(), nullptr, 10))};
}

// Counts are kept for each block, so that many places in one long line cost little.
uint32_t Source::CharactersBefore(uint32_t offset) const {
  constexpr uint32_t kBlock = 128;
  const auto count = [&](size_t begin, size_t end) {
    uint32_t characters = 0;
    for (const char c : std::string_view(text_).substr(begin, end - begin))
      characters += (c & 0xC0) != 0x80 ? 1 : 0;
    return characters;
  };
  if (is_ascii_) return offset;
  while (block_starts_.size() <= offset / kBlock) {
    const size_t end = block_starts_.size() * kBlock;
    block_starts_.push_back(end == 0 ? 0 : block_starts_.back() + count(end - kBlock, end));
  }
  return block_starts_[offset / kBlock] + count(offset - offset % kBlock, offset);
}

std::string_view Source::Line(int number) const {
  const std::vector<uint32_t>& starts = LineStarts();
  const auto next = static_cast<size_t>(number);
  const size_t end = next < starts.size() ? starts[next] : text_.size();
  std::string_view line = std::string_view(text_).substr(0, end).substr(starts[next - 1]);
  while (!line.empty() && IsLineBreak(line.back())) line.remove_suffix(1);
  return line;
}

InputError Source::ErrorAt(uint32_t offset, const std::string& message) const {
  const Position position = PositionOf(offset);
  return InputError(message, position, std::string(Line(LineOf(offset))));
}

}  // namespace irtool
