// Where the code cells lie in a notebook's JSON, and new text for them in the file's own layout.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/source.h"

namespace irtool::notebook {

struct Cell {
  int number = 0;  // From 1. Cells of text count too.
  std::string code;
  std::vector<Span> strings;  // Its JSON strings, with their quotes.
  Span comma;  // What stands between two strings, here or in another cell. May be empty.
  Span list;   // Their brackets; empty if the code is one string.

  // The part of `json` that `Spell` gives anew.
  Span Extent() const { return list.end > 0 ? list : strings.at(0); }
  // `edited` as JSON. A line that the cell has already is spelled as it was.
  std::string Spell(std::string_view json, std::string_view edited) const;
};

struct Cells {
  std::string language;  // Of the kernel; empty if the notebook does not say.
  std::vector<Cell> code;

  // For formats 3 and 4. Throws InputError.
  static Cells In(const Source& json);
};

// With their line breaks.
std::vector<std::string_view> LinesOf(std::string_view text);

}  // namespace irtool::notebook
