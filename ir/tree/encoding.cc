#include "ir/tree/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <utility>

#include "ir/tree/source.h"

namespace irtool {
namespace {

std::string_view EncodingInComment(std::string_view comment) {
  constexpr std::string_view kWord = "coding";
  for (size_t at = comment.find(kWord); at != std::string_view::npos;
       at = comment.find(kWord, at + 1)) {
    std::string_view rest = comment.substr(at + kWord.size());
    if (!rest.starts_with(':') && !rest.starts_with('=')) continue;
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t", 1), rest.size()));
    const auto end = std::ranges::find_if_not(rest, [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    });
    if (end != rest.begin()) return {rest.begin(), end};
  }
  return {};
}

}  // namespace

std::string_view DeclaredEncoding(std::string_view bytes) {
  for (int number = 1; number <= 2; ++number) {
    const std::string_view line(bytes.begin(), std::ranges::find_if(bytes, IsLineBreak));
    if (const size_t first = line.find_first_not_of(" \t\f"); first != std::string_view::npos) {
      if (line[first] != '#') break;
      if (const std::string_view name = EncodingInComment(line); !name.empty()) return name;
    }
    if (line.size() == bytes.size()) break;
    bytes.remove_prefix(SkipLineBreak(bytes, line.size()));
  }
  return {};
}

std::string IconvName(std::string_view python_name) {
  std::string name(python_name);
  for (char& c : name) c = c == '_' ? '-' : static_cast<char>(std::toupper(c));

  // Python ignores what follows these two, as in Emacs's `utf-8-unix`.
  if (name.starts_with("UTF-8-")) return kUtf8;
  if (name.starts_with("LATIN-1-")) return "LATIN1";
  if (name.starts_with("LATIN-")) return name.erase(5, 1);

  // iconv's own Shift JIS reads the backslash as a yen sign; Python's does not.
  constexpr std::pair<std::string_view, const char*> kRespellings[] = {
      {"UTF8", kUtf8},
      {"U8", kUtf8},
      {"UTF", kUtf8},
      {"LATIN", "LATIN1"},
      {"SJIS", "CP932"},
      {"SHIFT-JIS", "CP932"},
      {"SHIFTJIS", "CP932"},
      {"936", "GBK"},
      {"GB2312-80", "GB2312"},
      {"ISO-LATIN-1", "LATIN1"},
      {"MAC-ROMAN", "MACINTOSH"},
      {"MACROMAN", "MACINTOSH"},
  };
  for (const auto& [python, iconv] : kRespellings) {
    if (name == python) return iconv;
  }
  return name;
}

std::optional<Conversion> Convert(std::string_view input, const std::string& from,
                                  const std::string& to) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;

  constexpr size_t kMostBytesPerByte = 4;
  Conversion result;
  result.output.resize(input.size() * (from == to ? 1 : kMostBytesPerByte));
  char* in = const_cast<char*>(input.data());
  char* out = result.output.data();
  size_t in_left = input.size();
  size_t out_left = result.output.size();
  result.complete = iconv(converter, &in, &in_left, &out, &out_left) == 0;
  iconv_close(converter);
  result.output.resize(result.output.size() - out_left);
  return result;
}

}  // namespace irtool
