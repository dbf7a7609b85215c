#include "ir/tree/printer.h"

namespace irtool {

std::string Print(const Tree& tree, NodeId id) {
  const Layout untouched;
  const auto layout_of = [&](NodeId node) -> const Layout& {
    const Layout* layout = tree.LayoutOf(node);
    return layout != nullptr ? *layout : untouched;
  };

  std::string text;
  for (NodeId node = id;; node = tree.Next(node)) {
    for (;; node = tree.First(node)) {
      const Layout& layout = layout_of(node);
      if (node != id) text += layout.gap;
      text.append(layout.comments).append(layout.indent);
      if (!layout.open) text += tree.OriginText(node);
      if (!layout.open || tree.First(node) == kNoNode) break;
    }
    for (;; node = tree.Parent(node)) {
      const Layout& layout = layout_of(node);
      text.append(layout.tail).append(layout.line_end);
      if (node == id) return text;
      if (tree.Next(node) != kNoNode) break;
    }
  }
}

std::string Print(const Tree& tree) {
  std::string text = Print(tree, tree.root());
  // The editor ends the last line so that it can move like any other.
  const std::string& original = tree.source().text();
  if (!text.empty() && IsLineBreak(text.back()) &&
      (original.empty() || !IsLineBreak(original.back()))) {
    text.resize(text.size() - (text.ends_with("\r\n") ? 2 : 1));
  }
  return text;
}

std::string OneLine(const Tree& tree, NodeId id) {
  constexpr size_t kLongest = 200;
  const std::string text = Print(tree, id);
  std::string line;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (IsLineBreak(text[at]) || (quote == 0 && (text[at] == '#' || text[at] == '\\'))) {
      at =
          std::min(text.find_first_not_of(" \t\r\n", text.find_first_of("\r\n", at)), text.size()) -
          1;
      if (!line.empty() && line.back() != ' ' && line.back() != '(') line += ' ';
      continue;
    }
    line += text[at];
    if (text[at] == '\\' && at + 1 < text.size() && !IsLineBreak(text[at + 1])) {
      line += text[++at];
    } else if (text[at] == quote || (quote == 0 && (text[at] == '"' || text[at] == '\''))) {
      quote = quote == 0 ? text[at] : '\0';
    }
  }
  return Shortened(std::move(line), kLongest);
}

std::string Shortened(std::string text, size_t characters) {
  size_t count = 0;
  size_t last = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xC0) == 0x80) continue;
    if (++count > characters) return text.erase(last).append("…");
    last = at;
  }
  return text;
}

}  // namespace irtool
