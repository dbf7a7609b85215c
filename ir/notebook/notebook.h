// A Jupyter notebook as one Python module: its code cells from top to bottom.
#pragma once

#include <string>
#include <string_view>

#include "ir/tree/source.h"

namespace irtool {

inline bool IsNotebook(std::string_view path) { return path.ends_with(".ipynb"); }
inline bool IsPythonFile(std::string_view path) {
  return path.ends_with(".py") || IsNotebook(path);
}

// Of a notebook or a plain file, by its ending. Throws InputError.
Source ReadSource(const std::string& path);
// For people: where a line of that source is.
Position PositionIn(const std::string& path, int line);

}  // namespace irtool
