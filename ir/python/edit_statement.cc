#include "ir/python/edit_statement.h"

#include <algorithm>

#include "ir/python/lexer.h"
#include "ir/python/parser.h"
#include "ir/tree/printer.h"

namespace irtool::python {
namespace {

bool IsBlank(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string::npos;
}

// The indentation of the line on which a block's header starts.
std::string HeaderIndent(Editor& editor, NodeId block) {
  const Tree& tree = editor.tree();
  const NodeId clause = tree.Parent(block);
  if (!tree.Is(clause, Kind::kMatchCase)) return editor.LayoutOf(tree.StatementOf(clause)).indent;
  const std::string& gap = editor.LayoutOf(clause).gap;
  return gap.substr(gap.find_last_of("\r\n") + 1);
}

// Turns `if c: a` into two lines, if that is what `block` is. Returns the block's indentation.
std::string Expand(Editor& editor, NodeId block) {
  const NodeId first = editor.tree().First(block);
  if (first == kNoNode) return {};
  if (!editor.LayoutOf(first).starts_line) {
    const std::string indent = HeaderIndent(editor, block) + IndentUnit(editor, block);
    editor.SetGap(block, first, std::string(editor.tree().source().newline()));
    editor.SetIndent(first, indent);
  }
  return editor.LayoutOf(first).indent;
}

// Replaces the semicolon before `statement`, if there is one, with a line break.
void StartLine(Editor& editor, NodeId statement) {
  const Tree& tree = editor.tree();
  if (statement == kNoNode) return;
  const NodeId block = tree.Parent(statement);
  const std::string indent = Expand(editor, block);
  if (editor.LayoutOf(statement).starts_line) return;
  editor.SetLineEnd(tree.Previous(statement), std::string(tree.source().newline()));
  editor.SetGap(block, statement, {});
  editor.SetIndent(statement, indent);
}

// Swaps the indentation of each line of `text` that has `from`. Its first line counts only if told.
std::string Shift(std::string text, bool from_start, const std::string& from,
                  const std::string& to) {
  for (size_t at = 0; at <= text.size(); ++at) {
    const bool starts_line = at == 0 ? from_start : IsLineBreak(text[at - 1]);
    if (starts_line && !IsLineBreak(text[at]) && text.compare(at, from.size(), from) == 0) {
      text.replace(at, from.size(), to);
      at += to.size();
    }
  }
  return text;
}

// Shifts whole lines, such as comments, that end where a statement's own indentation starts.
std::string ShiftLines(const std::string& text, bool from_start, const std::string& from,
                       const std::string& to) {
  std::string shifted = Shift(text, from_start, from, to);
  shifted.resize(shifted.find_last_of("\r\n") + 1);
  return shifted;
}

void Reindent(Editor& editor, NodeId statement, const std::string& to) {
  const Tree& tree = editor.tree();
  const std::string from = editor.LayoutOf(statement).indent;
  const Layout& own = editor.LayoutOf(statement);
  const bool is_one_line = !own.open && own.comments.empty() && !IsCompound(tree[statement].kind) &&
                           std::ranges::none_of(tree.OriginText(statement), IsLineBreak);
  if (from == to || (is_one_line && own.starts_line)) return editor.SetIndent(statement, to);

  for (NodeId id = statement; id != kNoNode;) {
    const Kind kind = tree[id].kind;
    const Layout layout = editor.LayoutOf(id);
    // Whether the gap before this node begins a line, as it does after a block or statement.
    const bool after_line = tree.Previous(id) != kNoNode &&
                            (IsStatement(kind) || EndsWithLine(tree[tree.Previous(id)].kind));
    if (!IsStatement(kind)) {
      editor.SetGap(tree.Parent(id), id, Shift(layout.gap, after_line, from, to));
    } else if (layout.starts_line) {
      if (id != statement) {
        editor.SetGap(tree.Parent(id), id, ShiftLines(layout.gap, after_line, from, to));
      }
      editor.SetComments(id, ShiftLines(layout.comments, true, from, to));
      editor.SetIndent(id, Shift(layout.indent, true, from, to));
    }

    if (kind == Kind::kConstant || kind == Kind::kJoinedStr || kind == Kind::kTemplateStr) {
      id = tree.SkipSubtree(id, statement);
      continue;
    }
    editor.SetGap(id, kNoNode, Shift(editor.Gap(id, kNoNode), false, from, to));
    id = tree.First(id) != kNoNode ? tree.First(id) : tree.SkipSubtree(id, statement);
  }
}

// How much of the text after a statement is comments indented into its last block.
size_t NestedComments(std::string_view gap, const std::string& indent) {
  size_t length = 0;
  for (std::string_view line = TakeLineEnd(gap); !line.empty(); line = TakeLineEnd(gap)) {
    const size_t first = line.find_first_not_of(" \t");
    if (first <= indent.size() || line[first] != '#') break;
    length += line.size();
  }
  return length;
}

std::vector<std::string> CommentsIn(const std::string& code) {
  // Inside parentheses, indentation does not matter.
  const std::string text = "(" + code + "\n)";
  std::vector<std::string> comments;
  for (const Span span : FindComments(text)) {
    comments.push_back(text.substr(span.begin, span.end - span.begin));
  }
  return comments;
}

}  // namespace

NodeId RemoveStatement(Editor& editor, NodeId statement) {
  const Tree& tree = editor.tree();
  const NodeId block = tree.Parent(statement);
  StartLine(editor, statement);
  StartLine(editor, tree.Next(statement));
  if (tree.Is(block, Kind::kBlock) && tree.First(block) == tree.Last(block)) {
    InsertStatement(editor, block, statement, ParseStatement(editor, "pass"));
  }
  // Blank lines on both sides would add up.
  const NodeId next = tree.Next(statement);
  if (tree.Previous(statement) != kNoNode && IsBlank(editor.Gap(block, statement)) &&
      (next == kNoNode || !editor.Gap(block, next).empty())) {
    editor.SetGap(block, statement, {});
  }
  return editor.Detach(statement);
}

void InsertStatement(Editor& editor, NodeId block, NodeId previous, NodeId statement) {
  const Tree& tree = editor.tree();
  const NodeId next = previous == kNoNode ? tree.First(block) : tree.Next(previous);
  const std::string indent = Expand(editor, block);
  StartLine(editor, next);
  Reindent(editor, statement, indent);
  const std::string& gap = editor.Gap(block, next);
  editor.Insert(block, next, previous == kNoNode ? gap.size() : NestedComments(gap, indent),
                statement);
}

void InsertBefore(Editor& editor, NodeId next, NodeId statement) {
  const NodeId block = editor.tree().Parent(next);
  StartLine(editor, next);
  Reindent(editor, statement, Expand(editor, block));
  editor.Insert(block, next, editor.Gap(block, next).size(), statement);
}

void ReplaceStatement(Editor& editor, NodeId old, NodeId replacement) {
  const Layout layout = editor.LayoutOf(old);
  editor.SetComments(old, {});
  editor.SetLineEnd(old, {});
  editor.Swap(old, replacement);
  editor.SetComments(replacement, layout.comments);
  editor.SetLineEnd(replacement, layout.line_end);
  editor.SetIndent(replacement, layout.indent, layout.starts_line);
}

NodeId Guard(Editor& editor, NodeId statement, const std::string& test, NodeId near) {
  const Tree& tree = editor.tree();
  const NodeId guard = ParseStatement(editor, "if _:\n" + IndentUnit(editor, near) + "pass");
  const NodeId body = tree.Last(guard);
  InsertStatement(editor, body, tree.First(body), statement);
  RemoveStatement(editor, tree.First(body));
  editor.Swap(tree.First(guard), ParseExpression(editor, test));
  return guard;
}

void Decorate(Editor& editor, NodeId function, const std::string& decorator) {
  const Tree& tree = editor.tree();
  editor.Open(function);
  const NodeId first = tree.First(function);
  editor.SetGap(function, first,
                "@" + std::string(tree.source().newline()) + editor.LayoutOf(function).indent +
                    editor.Gap(function, first));
  editor.Insert(function, first, 1, ParseExpression(editor, decorator), Field::kDecorator);
}

std::string IndentUnit(Editor& editor, NodeId near) {
  const Tree& tree = editor.tree();
  for (NodeId block = near; block != kNoNode; block = tree.Parent(block)) {
    if (!tree.Is(block, Kind::kBlock)) continue;
    const Layout& first = editor.LayoutOf(tree.First(block));
    const std::string header = HeaderIndent(editor, block);
    if (first.starts_line && first.indent.starts_with(header)) {
      return first.indent.substr(header.size());
    }
  }
  return "    ";
}

void KeepComments(Editor& editor, NodeId statement, const std::string& old_text) {
  if (old_text.find('#') == std::string::npos) return;
  std::vector<std::string> lost = CommentsIn(old_text);
  for (const std::string& kept : CommentsIn(Print(editor.tree(), statement))) {
    if (const auto same = std::ranges::find(lost, kept); same != lost.end()) lost.erase(same);
  }
  if (lost.empty()) return;
  StartLine(editor, statement);
  const Layout& layout = editor.LayoutOf(statement);
  std::string lines;
  for (const std::string& comment : lost) {
    lines.append(layout.indent).append(comment).append(editor.tree().source().newline());
  }
  editor.SetComments(statement, lines + layout.comments);
}

void Unnest(Editor& editor, NodeId block) {
  const Tree& tree = editor.tree();
  const NodeId compound = tree.StatementOf(block);
  const std::string comments = editor.LayoutOf(compound).comments;
  NodeId previous = compound;
  for (const NodeId statement : tree.Children(block).ToVector()) {
    InsertStatement(editor, tree.Parent(compound), previous, RemoveStatement(editor, statement));
    previous = statement;
  }
  const NodeId first = tree.Next(compound);
  editor.SetComments(first, comments + editor.LayoutOf(first).comments);
  RemoveStatement(editor, compound);
}

void RemoveClausesAfter(Editor& editor, NodeId block) {
  const Tree& tree = editor.tree();
  const NodeId statement = tree.Parent(block);
  const std::string tail = editor.Gap(statement, kNoNode);
  while (tree.Next(block) != kNoNode) editor.Detach(tree.Next(block));
  editor.SetGap(statement, kNoNode, tail);
}

void SettleTest(Editor& editor, NodeId arm, bool result) {
  const Tree& tree = editor.tree();
  const NodeId statement = tree.Parent(arm);
  const NodeId test = tree.Previous(arm);
  const NodeId next = tree.Next(arm);
  if (test == tree.First(statement)) {
    if (result) return Unnest(editor, arm);
    if (tree.Is(next, Kind::kBlock)) return Unnest(editor, next);
    if (next == kNoNode) {
      RemoveStatement(editor, statement);
      return;
    }
  }
  if (result) {
    RemoveClausesAfter(editor, arm);
    std::string header = editor.Gap(statement, test);
    header = header.substr(0, header.rfind("elif")) + "else:";
    RemoveClausesAfter(editor, tree.Previous(test));
    const std::string tail = editor.Gap(statement, kNoNode);
    editor.SetGap(statement, kNoNode, header + tail);
    return editor.Insert(statement, kNoNode, header.size(), arm, Field::kElse);
  }
  // The next clause keeps its own keyword, unless it becomes the first.
  const std::string header = test == tree.First(statement) ? "if " : editor.Gap(statement, next);
  editor.Detach(test);
  editor.Detach(arm);
  editor.SetGap(statement, next, header);
}

NodeId Docstring(const Tree& tree, NodeId block) {
  const NodeId first = tree.First(block);
  const Node& value = tree[tree.Unwrap(tree.First(first))];
  const bool is_string = value.kind == Kind::kConstant && value.variant == Variant::kStr;
  return tree.Is(first, Kind::kExpr) && is_string ? first : kNoNode;
}

}  // namespace irtool::python
