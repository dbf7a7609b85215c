// What the libFuzzer targets share. Each defines `Check`; whatever escapes from it is a find.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "ir/python/parser.h"

namespace irtool::fuzz {

void Check(std::string_view input);

inline void Require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// Takes the first line off the input.
inline std::string_view TakeLine(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return line;
}

// Null if it is not Python.
inline std::unique_ptr<Tree> TryParse(std::string_view bytes) {
  try {
    return python::Parse(Source::FromBytes(std::string(bytes)));
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace irtool::fuzz
