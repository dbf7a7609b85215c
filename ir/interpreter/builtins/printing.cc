// `str`, `repr` and `format`.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "ir/interpreter/builtins/natives.h"

namespace irtool::interpreter {
namespace {

std::string RealText(double value) {
  if (!std::isfinite(value)) return std::isnan(value) ? "nan" : (value < 0 ? "-inf" : "inf");
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  char digits[48];
  const std::string text(
      digits, std::to_chars(digits, std::end(digits), value,
                            is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr);
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

std::string Quoted(const std::string& text) {
  const char quote = text.find('\'') != text.npos && text.find('"') == text.npos ? '"' : '\'';
  std::string quoted(1, quote);
  for (const char c : text) {
    constexpr std::string_view kSpecial = "\n\r\t\\";
    if (c == quote || kSpecial.find(c) != kSpecial.npos) {
      quoted += {'\\', c == quote ? c : "nrt\\"[kSpecial.find(c)]};
    } else if (c >= 0 && c < ' ') {
      return "";
    } else {
      quoted += c;
    }
  }
  return quoted + quote;
}

std::string LiteralWithin(Datum datum, int depth) {
  constexpr size_t kLongest = 4096;
  constexpr int kDeepest = 8;
  if (datum.Is(Type::kNone)) return "None";
  if (datum.Is(Type::kBool)) return datum.integer() != 0 ? "True" : "False";
  if (datum.Is(Type::kInt)) return std::to_string(datum.integer());
  if (datum.Is(Type::kFloat)) return RealText(datum.real());
  if (datum.Is(Type::kStr)) return Quoted(datum.text());
  if (datum.type < Type::kTuple || datum.type > Type::kDict || depth > kDeepest ||
      !datum->contents.items.is_exact() || datum->cls == nullptr || *datum->cls->name == "slice" ||
      datum->cls->site.module != nullptr)
    return "";
  std::string text;
  const auto add = [&](Datum part, std::string_view before) {
    const std::string own = text.size() < kLongest ? LiteralWithin(part, depth + 1) : "";
    text.append(text.empty() ? "" : before).append(own);
    return !own.empty();
  };
  for (const Datum item : datum->items()) {
    if (!add(item, ", ")) return "";
  }
  for (const Entry& entry : datum->table().entries()) {
    if (!add(entry.key, ", ") || !add(entry.value, ": ")) return "";
  }
  if (datum.Is(Type::kTuple)) return "(" + text + (datum->items().size() == 1 ? ",)" : ")");
  return datum.Is(Type::kList) ? "[" + text + "]" : "{" + text + "}";
}

// Such as "<10", "02d" and ".3f".
struct Specification {
  char fill = ' ';
  char align = 0;
  size_t width = 0;
  int precision = -1;
  std::string_view rest;
};

Specification Read(std::string_view text) {
  Specification read;
  constexpr std::string_view kAligns = "<>^";
  if (text.size() > 1 && kAligns.find(text[1]) != kAligns.npos)
    read.fill = text[0], text.remove_prefix(1);
  if (!text.empty() && kAligns.find(text[0]) != kAligns.npos)
    read.align = text[0], text.remove_prefix(1);
  if (text.starts_with('0')) read.fill = '0';
  const char* at = std::from_chars(text.begin(), text.end(), read.width).ptr;
  if (at != text.end() && *at == '.') at = std::from_chars(at + 1, text.end(), read.precision).ptr;
  read.rest = {at, text.end()};
  return read;
}

}  // namespace

std::vector<std::string_view> Characters(std::string_view text) {
  std::vector<std::string_view> characters;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    for (end = at + 1; end < text.size() && (text[end] & 0xC0) == 0x80;) ++end;
    characters.push_back(text.substr(at, end - at));
  }
  return characters;
}

std::string LiteralOf(Machine& /*m*/, Datum datum) { return LiteralWithin(datum, 0); }

Datum ToText(Machine& m, Datum datum, bool is_quoted) {
  if (datum.Is(Type::kChoice))
    return ForEachAlternative(m, datum, [&](Datum each) { return ToText(m, each, is_quoted); });
  Datum method = is_quoted ? Datum() : Override(m, datum, "__str__");
  if (!method && (is_quoted || !Plain(datum).Is(Type::kStr)))
    method = Override(m, datum, "__repr__");
  // A package's objects are printed for logs, which takes long and decides nothing.
  const bool is_installed = datum.Is(Type::kInstance) && datum->cls->site.module != nullptr &&
                            IsInstalled(datum->cls->site.module->path());
  if (method)
    return is_installed && Plain(datum) == datum && !Override(m, datum, "__str__")
               ? m.Unknown(sort::kStr)
               : Call(m, method, {});
  if (Plain(datum).Is(Type::kStr) && !is_quoted) return Plain(datum);
  if (datum.Is(Type::kClass) && !(datum->is_stand_in && datum->site.module != nullptr)) {
    const std::string name = DottedNameOf(m, datum);
    return m.Text("<class '" + name.substr(name.starts_with("builtins.") ? name.find('.') + 1 : 0) +
                  "'>");
  }
  const std::string literal = datum.is_object() && datum->cls == Builtin(m, "range").object()
                                  ? ""
                                  : LiteralOf(m, Plain(datum));
  return literal.empty() ? m.Unknown(sort::kStr) : m.Text(literal);
}

Datum Format(Machine& m, Datum datum, std::string_view specification) {
  constexpr size_t kWidest = 1000;
  if (const Datum method = Override(m, datum, "__format__"))
    return Call(m, method, Passing({m.Text(specification)}));
  if (specification.empty()) return ToText(m, datum, false);
  datum = Plain(datum);
  const Specification read = Read(specification);
  std::string text;
  if (datum.Is(Type::kStr) && read.precision < 0 && (read.rest.empty() || read.rest == "s")) {
    text = datum.text();
  } else if (datum.is_whole() && (read.rest.empty() || read.rest == "d")) {
    text = std::to_string(datum.integer());
  } else if (datum.is_number() && read.rest == "f" && read.precision < 30 &&
             std::abs(datum.real()) < 1e30) {
    char digits[80];
    text.assign(digits,
                std::to_chars(digits, std::end(digits), datum.real(), std::chars_format::fixed,
                              read.precision < 0 ? 6 : read.precision)
                    .ptr);
  } else {
    return m.Unknown(sort::kStr);
  }
  if (read.width > kWidest || (read.fill == '0' && text.starts_with('-')))
    return m.Unknown(sort::kStr);
  const size_t room = read.width - std::min(read.width, Characters(text).size());
  const char align = read.align != 0 ? read.align : (datum.is_number() ? '>' : '<');
  const size_t before = align == '>' ? room : (align == '^' ? room / 2 : 0);
  return m.Text(std::string(before, read.fill) + text + std::string(room - before, read.fill));
}

}  // namespace irtool::interpreter
