// Lets ast_oracle.py, under any Python, ask what the parser makes of many sources.
// A request is a byte count on a line, then the bytes. A reply has the same form.
#include <iostream>
#include <string>

#include "ir/python/parser.h"
#include "ir/tree/editor.h"
#include "ir/tree/printer.h"
#include "viz/tree_text.h"

namespace {

std::string Answer(const std::string& bytes) {
  using namespace irtool;
  try {
    const auto tree = python::Parse(Source::FromBytes(bytes));
    // With every node open, no byte is printed by copying its parent.
    Editor editor(*tree);
    for (const NodeId id : tree->Subtree(tree->root())) editor.Open(id);
    if (tree->source().Encode(Print(*tree)) != bytes) return "misprinted\n";
    return "accepted\n" + TreeText(*tree);
  } catch (const InputError& error) {
    return "rejected\n" + std::to_string(error.position().line) + ": " + error.what();
  }
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  for (std::streamsize size = 0; std::cin >> size && std::cin.ignore();) {
    std::string bytes(static_cast<size_t>(size), '\0');
    std::cin.read(bytes.data(), size);
    const std::string answer = Answer(bytes);
    std::cout << answer.size() << '\n' << answer << std::flush;
  }
}
