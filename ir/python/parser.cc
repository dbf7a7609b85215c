#include "ir/python/parser.h"

#include <stdexcept>

#include "ir/python/grammar.h"
#include "ir/tree/printer.h"
#include "ir/tree/verifier.h"

namespace irtool::python {
namespace {

NodeId ParseOneStatement(Editor& editor, const std::string& text) {
  TreeBuilder builder = editor.NewFragment(text);
  try {
    const NodeId module = Grammar(builder).Module();
    const NodeId statement = editor.tree().First(module);
    if (statement == kNoNode || statement != editor.tree().Last(module)) {
      throw EditError("expected exactly one statement in `" + text + "`");
    }
    return statement;
  } catch (const SyntaxError& error) {
    throw EditError(error.message + " in `" + text + "`");
  }
}

}  // namespace

std::unique_ptr<Tree> Parse(Source source) {
  auto tree = std::make_unique<Tree>(std::move(source));
  TreeBuilder builder(*tree);
  try {
    builder.SetRoot(Grammar(builder).Module());
  } catch (const SyntaxError& error) {
    throw tree->source().ErrorAt(error.offset, error.message);
  }
  return tree;
}

NodeId ParseExpression(Editor& editor, const std::string& text) {
  const NodeId statement = ParseOneStatement(editor, text);
  if (!editor.tree().Is(statement, Kind::kExpr)) {
    throw EditError("`" + text + "` is not an expression");
  }
  return editor.Detach(editor.tree().First(statement));
}

NodeId ParseStatement(Editor& editor, std::string_view text) {
  const std::string_view newline = editor.tree().source().newline();
  std::string lines;
  for (const char& c : text) {
    lines += c == '\n' && !lines.ends_with('\r') ? newline : std::string_view(&c, 1);
  }
  return editor.Detach(ParseOneStatement(editor, lines.append(newline)));
}

std::string PrintVerified(const Tree& tree) {
  std::string text = Print(tree);
  NodeId mismatch = kNoNode;
  try {
    mismatch = FindMismatch(tree, *Parse(Source::FromText(text)));
  } catch (const InputError& error) {
    throw std::logic_error(std::string("the edited text does not parse: ") + error.what());
  }
  if (mismatch != kNoNode) {
    throw std::logic_error("the edited text differs from the edited tree at a " +
                           std::string(NameOf(tree[mismatch].kind)));
  }
  return text;
}

}  // namespace irtool::python
