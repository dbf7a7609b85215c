// A file's text, its encoding, and positions in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace irtool {

inline constexpr size_t kMaxSourceBytes = size_t{32} << 20;

// A half-open range of byte offsets into UTF-8 text.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// Both count from 1, the column in characters. Zero means "the file as a whole".
struct Position {
  int line = 0;
  int column = 0;
  int cell = 0;  // In a notebook, also from 1. The line then counts within it.

  // "line 3", or "cell 2, line 3".
  std::string InWords() const;
};

// "model.ipynb:cell_2", or the path alone for cell 0.
inline std::string InCell(const std::string& path, int cell) {
  return cell > 0 ? path + ":cell_" + std::to_string(cell) : path;
}

// Input that cannot be read, decoded, parsed or written. The message names the cause.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, Position position = {}, std::string line = {})
      : std::runtime_error(message), position_(position), line_(std::move(line)) {}

  Position position() const { return position_; }
  const std::string& line() const { return line_; }

 private:
  Position position_;
  std::string line_;
};

constexpr bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

// The offset just past the line break (LF, CRLF or CR) that starts at `offset`.
constexpr size_t SkipLineBreak(std::string_view text, size_t offset) {
  return offset + (text.substr(offset).starts_with("\r\n") ? 2 : 1);
}

// In a notebook's code, each cell starts with this and its number. It is a statement, since a
// comment would move along with the next one.
inline constexpr std::string_view kCellMark = "pass  # ┈ cell ";

// A file that has the code among other things: a notebook.
class Container {
 public:
  struct Change {
    int cell;
    std::string before;
    std::string after;
  };

  virtual ~Container() = default;
  virtual std::string Bytes() const = 0;
  // Both take the edited code, and throw InputError.
  virtual std::string Encode(std::string_view code) const = 0;
  virtual std::vector<Change> ChangesTo(std::string_view code) const = 0;

  std::vector<std::pair<Position, std::string>> remarks;  // On what was left out of the code.
  std::string hidden;                                     // What of that may import a module.
  std::string installs;  // The words with which it installs packages.
};

class Source {
 public:
  // Decodes with the encoding that the file declares (PEP 263), else UTF-8. Throws InputError.
  static Source FromBytes(std::string bytes);
  // For text that is already UTF-8, whatever it declares.
  static Source FromText(std::string text, std::shared_ptr<const Container> container = {});

  // UTF-8, without a byte order mark. Line endings are the file's own.
  const std::string& text() const { return text_; }
  // The line ending that new lines should use.
  std::string_view newline() const;

  // The file as it was read.
  std::string Bytes() const;
  // Null for a plain file.
  const Container* container() const { return container_.get(); }
  // Turns `text` into bytes the way this file was saved. Throws InputError.
  std::string Encode(std::string_view text) const;

  Position PositionOf(uint32_t offset) const;
  Position PositionOfLine(int number) const;
  // Without its line ending. The number counts through the whole text, as that of LineOf does.
  std::string_view Line(int number) const;
  int LineOf(uint32_t offset) const;
  InputError ErrorAt(uint32_t offset, const std::string& message) const;

 private:
  const std::vector<uint32_t>& LineStarts() const;
  uint32_t CharactersBefore(uint32_t offset) const;

  std::string text_;
  std::string encoding_;       // As iconv names it; empty for UTF-8.
  std::string foreign_bytes_;  // Kept only with such an encoding.
  std::shared_ptr<const Container> container_;
  bool has_bom_ = false;
  bool is_ascii_ = false;  // If that is known.
  mutable std::vector<uint32_t> line_starts_;
  mutable std::vector<uint32_t> block_starts_;
};

}  // namespace irtool
