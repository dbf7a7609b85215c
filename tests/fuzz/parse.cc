// Any bytes are refused, or give a tree that prints them back with every node opened.
#include "ir/tree/printer.h"
#include "tests/fuzz/fuzz.h"

namespace irtool::fuzz {

void Check(std::string_view input) {
  const auto tree = TryParse(input);
  if (!tree) return;
  Editor editor(*tree);
  for (const NodeId id : tree->Subtree(tree->root()).ToVector()) editor.Open(id);
  Require(Print(*tree) == tree->source().text(), "the text did not print back");
}

}  // namespace irtool::fuzz
