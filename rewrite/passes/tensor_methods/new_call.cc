#include "rewrite/passes/tensor_methods/new_call.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "rewrite/importer.h"

namespace irtool::tensor_methods {
namespace {

using Form = NewCall::Form;

std::string_view Brief(const Tree& tree, NodeId id) {
  constexpr size_t kLongest = 30;
  const std::string_view text = tree.OriginText(id);
  return text.size() > kLongest || std::ranges::any_of(text, IsLineBreak) ? "..." : text;
}

}  // namespace

std::string Describe(const Tree& tree, NodeId call, const NewCall& target) {
  const std::string_view receiver = Brief(tree, tree.First(Callee(tree, call)));
  std::string text(target.form == Form::kFunction ? "ops" : (receiver == "..." ? "" : receiver));
  text.append(target.receiver_suffix).append(".").append(target.name);
  if (target.form == Form::kAttribute) return text;

  text.append("(").append(target.form == Form::kFunction ? receiver : "");
  for (const Argument& argument : target.arguments) {
    if (!text.ends_with('(')) text += ", ";
    if (!argument.keyword.empty()) text.append(argument.keyword).append("=");
    text += argument.node == kNoNode ? argument.literal
                                     : Brief(tree, ArgumentValue(tree, argument.node));
  }
  return text.append(")").append(target.result_suffix);
}

bool Reorders(const Tree& tree, const NewCall& target,
              bool (*matters)(const Tree&, NodeId, NodeId)) {
  for (auto later = target.arguments.begin(); later != target.arguments.end(); ++later) {
    if (later->node == kNoNode) continue;
    for (const NodeId overtaken : tree.SiblingsAfter(later->node)) {
      if (std::ranges::find(target.arguments.begin(), later, overtaken, &Argument::node) != later &&
          (matters == nullptr || matters(tree, later->node, overtaken))) {
        return true;
      }
    }
  }
  return false;
}

void Reshape(Editor& editor, Names& names, NodeId call, const NewCall& target) {
  const Tree& tree = editor.tree();
  const NodeId method = Callee(tree, call);
  std::vector<NodeId> kept;
  for (const Argument& argument : target.arguments) {
    if (argument.node != kNoNode) kept.push_back(argument.node);
  }
  python::KeepArguments(editor, call, kept);
  NodeId next = tree.Next(tree.First(call));
  for (const Argument& argument : target.arguments) {
    NodeId node = argument.node;
    if (node == kNoNode) {
      node = python::ParseExpression(editor, std::string(argument.literal));
      python::InsertArgument(editor, call, next, node);
    }
    next = tree.Next(python::SetKeyword(editor, node, argument.keyword));
  }

  if (!target.receiver_suffix.empty()) {
    python::Wrap(editor, tree.First(method), std::string("_").append(target.receiver_suffix));
  }
  if (target.form == Form::kFunction) {
    const std::string function =
        RequireImport(editor, names, call, "mindspore", "ops").append(".").append(target.name);
    const NodeId receiver = python::TakeOut(editor, tree.First(method));
    python::Replace(editor, method, python::ParseExpression(editor, function));
    python::InsertArgument(editor, call, tree.Next(tree.First(call)), receiver);
  } else if (tree.Name(method) != target.name) {
    python::Rename(editor, method, target.name);
  }
  if (target.form == Form::kAttribute)
    python::Replace(editor, call, editor.Detach(tree.First(call)));
  if (!target.result_suffix.empty()) {
    python::Wrap(editor, call, std::string("_").append(target.result_suffix));
  }
}

}  // namespace irtool::tensor_methods
