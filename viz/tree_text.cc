#include "viz/tree_text.h"

#include <vector>

namespace irtool {

std::string TreeText(const Tree& tree) {
  std::string text;
  std::vector<int> depths(tree.size(), -1);
  for (const NodeId id : tree.Subtree(tree.root())) {
    const Node& node = tree[id];
    const int depth = depths[static_cast<size_t>(id)] =
        depths[static_cast<size_t>(node.parent)] + 1;
    text += std::to_string(depth);
    for (const std::string_view part : {NameOf(node.field), NameOf(node.kind), NameOf(node.variant),
                                        node.name == Symbol::kNone ? "-" : tree.Name(id)}) {
      text.append(" ").append(part);
    }
    text.append(" ").append(std::to_string(node.origin.begin));
    text.append(" ").append(std::to_string(node.origin.end)).append("\n");
  }
  return text;
}

}  // namespace irtool
