// Python's source encodings, through iconv.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irtool {

inline constexpr const char* kUtf8 = "UTF-8";

// The name in a `coding:` comment on the first or second line (PEP 263), or empty.
std::string_view DeclaredEncoding(std::string_view bytes);

// Respells one of Python's encoding names for iconv.
std::string IconvName(std::string_view python_name);

struct Conversion {
  std::string output;     // What was converted before any fault.
  bool complete = false;  // False if some input had no meaning in one of the encodings.
};

// Empty if iconv does not know one of the encodings.
std::optional<Conversion> Convert(std::string_view input, const std::string& from,
                                  const std::string& to);

}  // namespace irtool
