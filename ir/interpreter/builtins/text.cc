// The methods of strings, and regular expressions.
#include "ir/support/text.h"

#include <algorithm>
#include <regex>

#include "ir/interpreter/builtins/natives.h"

namespace irtool::interpreter {
namespace {

using A = const Arguments&;
constexpr std::string_view kSpaces = " \t\n\r\f\v";

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

Datum Mapped(Machine& m, A a, int (*change)(int)) {
  std::string text = TextAt(m, a, 0);
  // Chinese and the other scripts from U+3000 to U+9FFF have no cases.
  const auto has_no_case = [](std::string_view each) {
    return each.size() == 1 || (static_cast<unsigned char>(each[0]) >= 0xE3 &&
                                static_cast<unsigned char>(each[0]) <= 0xE9);
  };
  if (!IsAscii(text) && !std::ranges::all_of(Characters(text), has_no_case))
    return m.Unknown(sort::kStr);
  for (char& c : text) c = (c & 0x80) == 0 ? static_cast<char>(change(c)) : c;
  return m.Text(text);
}

Datum AllAre(Machine& m, A a, int (*test)(int)) {
  const std::string& text = TextAt(m, a, 0);
  if (!IsAscii(text)) return m.Unknown(sort::kBool);
  return Bool(!text.empty() && std::ranges::all_of(text, [&](char c) { return test(c) != 0; }));
}

Datum HasAtEnd(Machine& m, A a, bool is_start) {
  const std::string& text = TextAt(m, a, 0);
  if (a.size() != 2) return m.Unknown(sort::kBool);
  for (const Datum part : a.At(1).Is(Type::kTuple) ? a.At(1)->items() : Data{a.At(1)}) {
    if (!part.Is(Type::kStr)) return m.Unknown(sort::kBool);
    if (is_start ? text.starts_with(part.text()) : text.ends_with(part.text())) return Bool(true);
  }
  return Bool(false);
}

Datum Find(Machine& m, A a, bool from_end) {
  const std::string& text = TextAt(m, a, 0);
  const std::string& part = TextAt(m, a, 1);
  const int64_t start = a.size() > 2 ? IntegerAt(m, a, 2) : 0;
  if (a.size() > 3 || start < 0 || (start > 0 && (from_end || !IsAscii(text))))
    return m.Unknown(sort::kInt);
  const size_t at = from_end ? text.rfind(part) : text.find(part, static_cast<size_t>(start));
  return at == text.npos ? Int(-1) : Count(Characters(text.substr(0, at)).size());
}

Datum Stripped(Machine& m, A a, bool at_start, bool at_end) {
  std::string_view text = TextAt(m, a, 0);
  const std::string_view set = a.At(1).Is(Type::kStr) ? a.At(1).text() : kSpaces;
  if (!IsAscii(set)) return m.Unknown(sort::kStr);
  if (at_start) text.remove_prefix(std::min(text.find_first_not_of(set), text.size()));
  return m.Text(at_end ? text.substr(0, text.find_last_not_of(set) + 1) : text);
}

Datum SplitText(Machine& m, A a) {
  const std::string_view text = TextAt(m, a, 0);
  const Datum separator = a.Get(1, "sep");
  int64_t left = a.Get(2, "maxsplit").is_whole() ? a.Get(2, "maxsplit").integer() : -1;
  const bool by_spaces = !separator.Is(Type::kStr);
  if (!by_spaces && separator.text().empty()) Raise(m, "ValueError", "empty separator");
  Data parts;
  for (size_t at = 0, end = 0; end != text.npos;
       at = end + (by_spaces ? 1 : separator.text().size())) {
    if (by_spaces) at = text.find_first_not_of(kSpaces, at);
    if (at == text.npos) break;
    end = left-- == 0
              ? text.npos
              : (by_spaces ? text.find_first_of(kSpaces, at) : text.find(separator.text(), at));
    parts.push_back(m.Text(text.substr(at, end - at)));
  }
  return m.List(std::move(parts));
}

Datum JoinText(Machine& m, A a) {
  const Items parts = Collect(m, Required(m, a, 1));
  std::string text;
  for (size_t i = 0; i < parts.values.size(); ++i) {
    const Datum part = Plain(parts.values[i]);
    if (!part.Is(Type::kStr) || text.size() > kMaxSourceBytes) return m.Unknown(sort::kStr);
    text.append(i > 0 ? TextAt(m, a, 0) : "").append(part.text());
  }
  return parts.is_exact() ? m.Text(text) : m.Unknown(sort::kStr);
}

// The spans of the groups of the first match from a position on, or None. `std::regex` has the
// common part of Python's syntax; it backtracks and recurses, so only short texts are tried.
Datum Search(Machine& m, A a) {
  constexpr size_t kLongestPattern = 2000;
  constexpr size_t kLongestText = 200;
  std::string pattern = TextAt(m, a, 0);
  const std::string& text = TextAt(m, a, 1);
  const auto start = static_cast<size_t>(
      std::clamp<int64_t>(IntegerAt(m, a, 2), 0, static_cast<int64_t>(text.size())));
  const std::string& mode = TextAt(m, a, 3);
  static const std::regex unshared(
      R"(\(\?[^:=!]|\\[AZ]|\{,|\[\^?\]|\[\[|[*+}][*+]|[*+][^()]*\)[*+{])");
  if (pattern.size() > kLongestPattern || text.size() > kLongestText || !IsAscii(pattern + text) ||
      text.find_first_of("\r\n") != text.npos || std::regex_search(pattern, unshared) ||
      std::ranges::count(pattern, '*') + std::ranges::count(pattern, '+') > 6)
    return m.Unknown(sort::kForeign);
  std::smatch match;
  m.steps += 200;
  try {
    const auto flags =
        (start > 0 ? std::regex_constants::match_prev_avail : std::regex_constants::match_default) |
        (mode != "search" ? std::regex_constants::match_continuous
                          : std::regex_constants::match_default);
    if (mode == "fullmatch") pattern = "(?:" + pattern + ")$";
    if (!std::regex_search(text.begin() + static_cast<ptrdiff_t>(start), text.end(), match,
                           std::regex(pattern), flags))
      return None();
  } catch (const std::regex_error&) {
    return m.Unknown(sort::kForeign);
  }
  Data spans;
  for (const auto& group : match)
    spans.push_back(
        group.matched ? m.Tuple({Int(group.first - text.begin()), Int(group.second - text.begin())})
                      : None());
  return m.List(std::move(spans));
}

constexpr Native kTextNatives[] = {
    {"str.__new__",
     [](Machine& m, A a) {
       return AsInstanceOf(m, a,
                           a.size() == 2 ? ToText(m, a.At(1), false)
                                         : (a.size() < 2 ? m.Text("") : m.Unknown(sort::kStr)));
     }},
    {"repr", [](Machine& m, A a) { return ToText(m, Required(m, a, 0), true); }},
    {"format",
     [](Machine& m, A a) {
       return a.At(1).is_vague()
                  ? m.Unknown(sort::kStr)
                  : Format(m, Required(m, a, 0), a.size() > 1 ? TextAt(m, a, 1) : "");
     }},
    {"ord",
     [](Machine& m, A a) {
       return TextAt(m, a, 0).size() == 1 ? Int(TextAt(m, a, 0)[0]) : m.Unknown(sort::kInt);
     },
     sort::kInt},
    {"chr",
     [](Machine& m, A a) {
       const int64_t code = IntegerAt(m, a, 0);
       return code >= 0 && code < 0x80 ? m.Text(std::string(1, static_cast<char>(code)))
                                       : m.Unknown(sort::kStr);
     },
     sort::kStr},
    {"str.lower", [](Machine& m, A a) { return Mapped(m, a, ::tolower); }, sort::kStr},
    {"str.upper", [](Machine& m, A a) { return Mapped(m, a, ::toupper); }, sort::kStr},
    {"str.isdigit", [](Machine& m, A a) { return AllAre(m, a, ::isdigit); }, sort::kBool},
    {"str.isalpha", [](Machine& m, A a) { return AllAre(m, a, ::isalpha); }, sort::kBool},
    {"str.isalnum", [](Machine& m, A a) { return AllAre(m, a, ::isalnum); }, sort::kBool},
    {"str.isspace", [](Machine& m, A a) { return AllAre(m, a, ::isspace); }, sort::kBool},
    {"str.startswith", [](Machine& m, A a) { return HasAtEnd(m, a, true); }, sort::kBool},
    {"str.endswith", [](Machine& m, A a) { return HasAtEnd(m, a, false); }, sort::kBool},
    {"str.find", [](Machine& m, A a) { return Find(m, a, false); }, sort::kInt},
    {"str.rfind", [](Machine& m, A a) { return Find(m, a, true); }, sort::kInt},
    {"str.strip", [](Machine& m, A a) { return Stripped(m, a, true, true); }, sort::kStr},
    {"str.lstrip", [](Machine& m, A a) { return Stripped(m, a, true, false); }, sort::kStr},
    {"str.rstrip", [](Machine& m, A a) { return Stripped(m, a, false, true); }, sort::kStr},
    {"str.split", SplitText, sort::kList},
    {"str.join", JoinText},
    {"_irtool.search", Search, sort::kForeign},
};

}  // namespace

std::span<const Native> TextNatives() { return kTextNatives; }

}  // namespace irtool::interpreter
