#include "ir/python/edit_expression.h"

#include <algorithm>
#include <cctype>

#include "ir/python/parser.h"
#include "ir/python/precedence.h"
#include "ir/tree/printer.h"

namespace irtool::python {
namespace {

// Parses a pattern and fills its `_` with a detached expression.
NodeId Fill(Editor& editor, const std::string& pattern, NodeId filling) {
  const Tree& tree = editor.tree();
  const NodeId outer = ParseExpression(editor, pattern);
  for (const NodeId id : tree.Subtree(outer)) {
    if (tree.Is(id, Kind::kName) && tree.Name(id) == "_") {
      Replace(editor, id, filling);
      return outer;
    }
  }
  throw EditError("`" + pattern + "` has no `_`");
}

// The parentheses around a tuple are its own.
NodeId Parenthesize(Editor& editor, NodeId id) {
  const Tree& tree = editor.tree();
  if (!tree.Is(id, Kind::kTuple)) return Fill(editor, "(_)", id);
  editor.SetGap(id, tree.First(id), "(" + editor.Gap(id, tree.First(id)));
  editor.SetGap(id, kNoNode, editor.Gap(id, kNoNode) + ")");
  return id;
}

// In `f(x for x in y)` the generator has the parentheses, so the call needs some before it leaves.
void SeparateGenerator(Editor& editor, NodeId id) {
  const Tree& tree = editor.tree();
  const NodeId call = tree.Parent(id);
  if (!tree.Is(id, Kind::kGeneratorExp) || !tree.Is(call, Kind::kCall) || id == tree.First(call) ||
      !editor.Gap(call, kNoNode).empty()) {
    return;
  }
  editor.SetGap(call, id, editor.Gap(call, id) + "(");
  editor.SetGap(call, kNoNode, ")");
}

bool IsPartOfWord(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

// The `return` of `return-x` needs a space before a name, and an f-string's `{` before another.
void SeparateFromBefore(Editor& editor, NodeId id) {
  const Tree& tree = editor.tree();
  for (NodeId outer = id; tree.Parent(outer) != kNoNode && !IsStatement(tree[outer].kind);
       outer = tree.Parent(outer)) {
    const NodeId parent = tree.Parent(outer);
    const std::string& gap = editor.Gap(parent, outer);
    if (gap.empty() && outer == tree.First(parent)) continue;
    const bool joins =
        tree.Is(parent, Kind::kInterpolation)
            ? gap.ends_with('{') && Print(tree, id).starts_with('{')
            : !gap.empty() && IsPartOfWord(gap.back()) && IsPartOfWord(Print(tree, id).front());
    if (joins) editor.SetGap(parent, outer, gap + " ");
    return;
  }
}

// The `if` of `f(x)if y else z` needs a space after a name.
void SeparateFromAfter(Editor& editor, NodeId id) {
  const Tree& tree = editor.tree();
  for (NodeId outer = id; tree.Parent(outer) != kNoNode && !IsStatement(tree[outer].kind);
       outer = tree.Parent(outer)) {
    const NodeId next = tree.Next(outer);
    const std::string& gap = editor.Gap(tree.Parent(outer), next);
    if (gap.empty() && next == kNoNode) continue;
    const bool is_word =
        gap.empty() ? tree.Is(next, Kind::kComprehension) : IsPartOfWord(gap.front());
    if (is_word && IsPartOfWord(Print(tree, id).back()))
      editor.SetGap(tree.Parent(outer), next, " " + gap);
    return;
  }
}

bool HasComment(std::string_view text) { return text.find('#') != std::string::npos; }

std::string TrimLeft(const std::string& text, const char* blanks) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

// What separates arguments, going by the text before one of them: a new line if it starts one.
std::string Separator(const std::string& gap) {
  size_t line_break = gap.find_last_of("\r\n");
  if (line_break == std::string::npos || gap.find_first_of(",(", line_break) != std::string::npos)
    return ", ";
  if (line_break > 0 && gap.compare(line_break - 1, 2, "\r\n") == 0) --line_break;
  return "," + gap.substr(line_break);
}

void RequireOwnParentheses(Editor& editor, NodeId call) {
  if (editor.Gap(call, kNoNode).empty()) {
    throw EditError("the call's parentheses are those of a generator expression");
  }
}

}  // namespace

void Rename(Editor& editor, NodeId id, std::string_view name) {
  const Tree& tree = editor.tree();
  const size_t old_size = tree.Name(id).size();
  const bool leads = tree.Is(id, Kind::kKeyword);
  const bool is_class = tree.Is(id, Kind::kClassDef);
  const NodeId before = leads || is_class ? tree.First(id) : kNoNode;
  std::string text = editor.Gap(id, before);
  const size_t at = is_class ? text.find(tree.Name(id), std::string_view("class").size())
                             : (leads ? 0 : text.size() - old_size);
  text.replace(at, old_size, name);
  editor.SetGap(id, before, std::move(text));
  editor.SetName(id, name);
}

void Replace(Editor& editor, NodeId old, NodeId replacement) {
  if (PrecedenceOf(editor.tree(), replacement) < PrecedenceRequiredAt(editor.tree(), old)) {
    replacement = Parenthesize(editor, replacement);
  }
  SeparateGenerator(editor, old);
  editor.Swap(old, replacement);
  SeparateFromBefore(editor, replacement);
  SeparateFromAfter(editor, replacement);
}

NodeId HoldPlace(Editor& editor, NodeId id) {
  SeparateGenerator(editor, id);
  const NodeId holder = ParseExpression(editor, "_");
  editor.Swap(id, holder);
  return holder;
}

NodeId Wrap(Editor& editor, NodeId id, const std::string& pattern) {
  const NodeId holder = HoldPlace(editor, id);
  const NodeId wrapper = Fill(editor, pattern, id);
  Replace(editor, holder, wrapper);
  return wrapper;
}

NodeId TakeOut(Editor& editor, NodeId id) {
  const Tree& tree = editor.tree();
  const bool bare = tree.Is(id, Kind::kGroup) && editor.Gap(id, tree.First(id)) == "(" &&
                    editor.Gap(id, kNoNode) == ")";
  HoldPlace(editor, id);
  return bare ? editor.Detach(tree.First(id)) : id;
}

NodeId TakeOutWhole(Editor& editor, NodeId id) {
  const Tree& tree = editor.tree();
  id = TakeOut(editor, id);
  const std::string text = Print(tree, id);
  if (text.find_first_of("\r\n") == std::string::npos) return id;
  try {
    ParseExpression(editor, text);
    return id;
  } catch (const EditError&) {
    return Parenthesize(editor, id);
  }
}

NodeId ParseWithOperands(Editor& editor, const std::string& text,
                         std::span<const NodeId> operands) {
  const Tree& tree = editor.tree();
  const NodeId outer = ParseExpression(editor, text);
  for (const NodeId id : tree.Subtree(outer).ToVector()) {
    for (size_t index = 0; index < operands.size() && tree.Is(id, Kind::kName); ++index) {
      if (tree.Name(id) != Hole(index)) continue;
      if (id == outer) return operands[index];
      Replace(editor, id, operands[index]);
    }
  }
  return outer;
}

void InsertArgument(Editor& editor, NodeId call, NodeId before, NodeId argument) {
  const Tree& tree = editor.tree();
  RequireOwnParentheses(editor, call);
  const std::string gap = editor.Gap(call, before);
  size_t offset = FindOutsideComments(gap, '(') + 1;
  if (before != kNoNode) {
    editor.SetGap(call, before, gap + Separator(gap));
    offset = gap.size();
  } else if (tree.First(call) != tree.Last(call)) {
    // Onto the last argument's line, unless a comment about that argument ends it.
    const std::string separator =
        HasComment(gap) ? ", " : Separator(editor.Gap(call, tree.Last(call)));
    editor.SetGap(call, before, separator + gap);
    offset = separator.size();
  }
  const NodeId holder = ParseExpression(editor, "_");
  editor.Insert(call, before, offset, holder);
  Replace(editor, holder, argument);
}

void RemoveArgument(Editor& editor, NodeId argument) {
  const Tree& tree = editor.tree();
  const NodeId call = tree.Parent(argument);
  RequireOwnParentheses(editor, call);
  const NodeId next = tree.Next(argument);
  const bool is_first = tree.Previous(argument) == tree.First(call);
  std::string before = editor.Gap(call, argument);
  const std::string after = editor.Gap(call, next);
  std::string rest = after;
  if (const size_t comma = FindOutsideComments(rest, ','); comma != std::string::npos)
    rest.erase(comma, 1);

  std::string joined;
  if (next != kNoNode) {
    joined = before + TrimLeft(rest, " \t\r\n");
  } else if (HasComment(before) || HasComment(after)) {
    rest = TrimLeft(rest, " \t");
    const size_t last_line = before.find_last_not_of(" \t");
    if (IsLineBreak(before[last_line]) && IsLineBreak(rest.front())) {
      before.resize(last_line + 1);
      rest.erase(0, SkipLineBreak(rest, 0));
    }
    joined = before + rest;
  } else {
    joined = is_first ? before.substr(0, before.find('(')) + "()" : after;
  }
  editor.Detach(argument);
  editor.SetGap(call, next, std::move(joined));
}

void KeepArguments(Editor& editor, NodeId call, const std::vector<NodeId>& kept) {
  const Tree& tree = editor.tree();
  for (const NodeId old : tree.SiblingsAfter(tree.First(call)).ToVector()) {
    if (std::ranges::find(kept, old) == kept.end()) RemoveArgument(editor, old);
  }
  std::vector<NodeId> places = tree.SiblingsAfter(tree.First(call)).ToVector();
  if (places == kept) return;
  for (NodeId& place : places) place = HoldPlace(editor, place);
  for (size_t i = 0; i < kept.size(); ++i) editor.Swap(places[i], kept[i]);
}

NodeId SetKeyword(Editor& editor, NodeId argument, std::string_view keyword) {
  const Tree& tree = editor.tree();
  if (!tree.Is(argument, Kind::kKeyword)) {
    if (keyword.empty()) return argument;
    const NodeId holder = HoldPlace(editor, argument);
    const NodeId call = Fill(editor, "f(" + std::string(keyword) + "=_)", argument);
    const NodeId named = editor.Detach(tree.Last(call));
    editor.Swap(holder, named);
    return named;
  }
  if (!keyword.empty()) {
    if (tree.Name(argument) != keyword) Rename(editor, argument, keyword);
    return argument;
  }
  const NodeId value = editor.Detach(tree.First(argument));
  editor.Swap(argument, value);
  return value;
}

}  // namespace irtool::python
