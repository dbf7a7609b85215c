// Small changes to strings.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace irtool {

// No part for an empty text.
inline std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  if (!text.empty()) parts.reserve(8);
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find(separator, at), text.size());
    parts.push_back(text.substr(at, end - at));
  }
  return parts;
}

// Only ASCII letters change.
inline std::string Lowered(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lowered;
}

inline std::string Replaced(std::string text, std::string_view old, std::string_view replacement) {
  for (size_t at = text.find(old); at != text.npos; at = text.find(old, at + replacement.size()))
    text.replace(at, old.size(), replacement);
  return text;
}

// Control characters become spaces, so that the user's text cannot steer a terminal.
inline std::string Printable(std::string text, bool keeps_tabs = false) {
  const auto is_control = [&](unsigned char c) {
    return (c < ' ' && !(keeps_tabs && c == '\t')) || c == 0x7F;
  };
  for (char& c : text) c = is_control(c) ? ' ' : c;
  return text;
}

}  // namespace irtool
