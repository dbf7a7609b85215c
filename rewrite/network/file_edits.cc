#include "rewrite/network/file_edits.h"

#include "ir/flow/syntax.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"

namespace irtool::network {
namespace {

// Parses lines that are indented already, without touching what is inside their strings.
NodeId ParseIndented(Editor& editor, const std::string& lines) {
  const bool is_indented = lines[0] == ' ' || lines[0] == '\t';
  const NodeId outer = python::ParseStatement(editor, (is_indented ? "if 1:\n" : "") + lines);
  return is_indented ? editor.Detach(editor.tree().First(editor.tree().Last(outer))) : outer;
}

// The names by which `__init__` could come to run a method: its own, its callers', and `self`.
std::set<std::string_view> CallersOf(const Tree& tree, NodeId class_block,
                                     std::string_view method) {
  std::set<std::string_view> names{method, "self"};
  for (size_t known = 0; known != names.size();) {
    known = names.size();
    for (const NodeId other : tree.Children(class_block)) {
      if (!tree.Is(other, Kind::kFunctionDef) || tree.Name(other) == "__init__") continue;
      for (const NodeId id : tree.Subtree(other)) {
        if (tree.Is(id, Kind::kCall) && names.contains(tree.Name(tree.First(id))))
          names.insert(tree.Name(other));
      }
    }
  }
  return names;
}

// The statement to follow: the last one, or that before the first `return` or call of `callers`.
NodeId PlaceInInit(const Tree& tree, NodeId init, const std::set<std::string_view>& callers) {
  const NodeId block = tree.Last(init);
  NodeId previous = kNoNode;
  for (const NodeId statement : tree.Children(block)) {
    for (const NodeId id : tree.Subtree(statement)) {
      NodeId function = id;
      while (tree.Is(id, Kind::kReturn) && !tree.Is(function, Kind::kFunctionDef))
        function = tree.Parent(function);
      const bool runs_it = tree.Is(id, Kind::kCall) && callers.contains(tree.Name(tree.First(id)));
      if (function == init || runs_it) return previous;
    }
    previous = statement;
  }
  return previous;
}

std::vector<std::string> FreeNamesOfLines(const std::string& lines) {
  const auto tree = python::Parse(Source::FromText(lines));
  Names names(*tree);
  std::vector<std::string> free;
  for (const NodeId id : tree->Subtree(tree->root())) {
    if (IsRead(*tree, id) && names.VariableOf(id) == nullptr) free.emplace_back(tree->Name(id));
  }
  return free;
}

}  // namespace

NodeId ReplaceDefinition(Editor& editor, NodeId definition, const std::string& lines) {
  const NodeId replacement = ParseIndented(editor, lines);
  const std::string line_end = editor.LayoutOf(replacement).line_end;
  python::ReplaceStatement(editor, definition, replacement);
  editor.SetLineEnd(replacement, line_end);
  return replacement;
}

void AddDefinition(Editor& editor, NodeId neighbour, bool before, const std::string& text) {
  const Tree& tree = editor.tree();
  const NodeId added = python::ParseStatement(editor, text);
  const std::string newline(tree.source().newline());
  if (before) {
    python::InsertBefore(editor, neighbour, added);
  } else {
    python::InsertStatement(editor, tree.root(), neighbour, added);
  }
  const NodeId second = before ? neighbour : added;
  editor.SetGap(tree.root(), second, editor.Gap(tree.root(), second) + newline + newline);
}

std::string InitText(const Statements& statements, const std::string& indent,
                     const std::string& unit) {
  return indent + "def __init__(self, *args, **kwargs):\n" + indent + unit +
         "super().__init__(*args, **kwargs)\n" + Lines(statements, indent + unit, unit);
}

void AddToInit(Editor& editor, NodeId class_definition, std::string_view method,
               const Statements& statements) {
  const Tree& tree = editor.tree();
  const NodeId block = tree.Last(class_definition);
  NodeId init = kNoNode;
  NodeId first_method = kNoNode;
  for (const NodeId statement : tree.Children(block)) {
    if (!tree.Is(statement, Kind::kFunctionDef)) continue;
    if (first_method == kNoNode) first_method = statement;
    if (tree.Name(statement) == "__init__") init = statement;
  }
  const std::string unit = python::IndentUnit(editor, block);
  if (init == kNoNode) {
    const NodeId added = python::ParseStatement(editor, InitText(statements, {}, unit));
    if (first_method == kNoNode)
      return python::InsertStatement(editor, block, tree.Last(block), added);
    python::InsertBefore(editor, first_method, added);
    return editor.SetGap(block, first_method, std::string(tree.source().newline()));
  }

  Names names(tree);
  const std::string self(tree.Name(SelfParameter(tree, init)));
  const std::string own = "`" + std::string(tree.Name(class_definition)) + ".__init__`";
  NodeId previous = PlaceInInit(
      tree, init, method.empty() ? std::set<std::string_view>() : CallersOf(tree, block, method));
  if (method.empty() && previous != tree.Last(tree.Last(init)))
    throw EditError(own + " may return before its end, where the layers would be changed");
  for (const std::string& name : FreeNamesOfLines(Lines(statements, "", unit))) {
    if (name != "self" && name != self && names.Own(name, init) != nullptr)
      throw EditError("`" + name + "` is a local variable of " + own +
                      ", so no new line there can use it");
  }
  for (const std::string& each : statements) {
    const std::string text = Lines({Readdressed(each, "self", self)}, "", unit);
    const NodeId statement = python::ParseStatement(editor, text);
    python::InsertStatement(editor, tree.Last(init), previous, statement);
    previous = statement;
  }
}

void SpellSuper(Network& network, Body& body, const std::string& class_name) {
  const Tree& tree = body.tree();
  if (tree.symbols().Find("super") == Symbol::kNone) return;
  for (const NodeId id : OwnNodes(tree, body.code->function)) {
    if (!tree.Is(id, Kind::kCall) || tree.First(id) != tree.Last(id) ||
        DottedName(tree, tree.First(id)) != "super") {
      continue;
    }
    Editor& editor = network.Edit(body);
    editor.Swap(id, python::ParseExpression(
                        editor, "super(" + class_name + ", " + body.context.self_name + ")"));
  }
}

NodeId ClassOfBody(Network& network, const Body& body) {
  const Tree& file = network.FileAt(body.path);
  return ClassOf(file, network.DefinitionOf(body));
}

}  // namespace irtool::network
