#include "ir/printer.h"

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

}  // namespace irtool
