#include "rewrite/calls/template_syntax.h"

#include "ir/python/characters.h"

namespace irtool {
namespace {

using Argument = ParsedTemplate::Argument;

Argument ParseArgument(std::string_view text) {
  if (text == "...") return {Argument::Role::kRest};
  if (text.size() > 1 && text[0] == '-' && text[1] > '9' && EndOfName(text, 1) == text.size())
    return {.role = Argument::Role::kDropped, .text = text.substr(1)};
  Argument argument{.is_optional = text.ends_with('?')};
  if (const size_t end = EndOfName(text, 0); end > 0 && text.substr(end).starts_with('=')) {
    argument.keyword = text.substr(0, end);
    text.remove_prefix(end + 1);
  }
  argument.text = text.substr(0, text.size() - (argument.is_optional ? 1 : 0));
  return argument;
}

}  // namespace

ParsedTemplate ParsedTemplate::Of(std::string_view text) {
  if (text.starts_with('=')) return {Form::kExpression, text.substr(1)};
  const size_t open = text.find('(');
  ParsedTemplate parsed{text.starts_with('.')   ? Form::kMember
                        : text.starts_with('@') ? Form::kLibrary
                                                : Form::kSameCallee,
                        text.substr(0, open), open != text.npos};
  int depth = 0;
  for (size_t begin = open + 1, at = begin; parsed.is_called && at < text.size(); ++at) {
    if (depth == 0 && (text[at] == ',' || text[at] == ')') && at > begin) {
      parsed.arguments.push_back(ParseArgument(text.substr(begin, at - begin)));
      begin = at + 2;
    }
    depth += int{text[at] == '(' || text[at] == '['} - int{text[at] == ')' || text[at] == ']'};
  }
  return parsed;
}

size_t EndOfName(std::string_view text, size_t at, bool is_dotted) {
  while (at < text.size() && (python::IsNameByte(text[at]) || (is_dotted && text[at] == '.'))) ++at;
  return at;
}

std::vector<std::string> MarksIn(std::string_view text) {
  std::vector<std::string> names;
  FillMarks(text, [&](const std::string& name) { return names.emplace_back(name); });
  return names;
}

std::string FillMarks(std::string_view text,
                      const std::function<std::string(const std::string&)>& text_of) {
  std::string filled;
  for (size_t at = 0; at < text.size();) {
    const size_t end = text[at] == '$' ? EndOfName(text, at + 1) : at + 1;
    if (end > at + 1) {
      filled += text_of(std::string(text.substr(at + 1, end - at - 1)));
    } else {
      filled += text[at];
    }
    at = end;
  }
  return filled;
}

}  // namespace irtool
