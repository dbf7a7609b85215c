// The half of match.h that builds the replacement.
#include <algorithm>
#include <ranges>

#include "ir/flow/syntax.h"
#include "ir/network/edit/hoist.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/tree/printer.h"
#include "rewrite/pattern/match.h"

namespace irtool {
namespace {

using network::Effect;

// What the placeholder at `id` stands for, or null if there is none.
const std::vector<NodeId>* Captured(const Pattern& replacement, const Match& match, NodeId id) {
  const std::string name = replacement.Rest(id).empty() ? std::string(replacement.Single(id))
                                                        : "$" + std::string(replacement.Rest(id));
  return name.empty() ? nullptr : &match.captures.at(name);
}

}  // namespace

bool KeepsEffects(const Pattern& replacement, network::ObjectLookup& lookup, const Match& match) {
  std::vector<NodeId> used;
  for (const NodeId id : replacement.tree().Subtree(replacement.root())) {
    const std::vector<NodeId>* captured = Captured(replacement, match, id);
    if (captured == nullptr) continue;
    for (const NodeId value : *captured) {
      if (EffectOf(lookup, value) != Effect::kNone &&
          !network::WhyConditional(replacement.tree(), id).empty()) {
        return false;
      }
      used.push_back(value);
    }
  }
  bool any_acts = false;
  for (const NodeId value : match.order) {
    const Effect effect = EffectOf(lookup, value);
    any_acts |= effect == Effect::kAny;
    if (effect == Effect::kNone) continue;
    if (std::ranges::count(used, value) != 1) return false;
    // One that ran only sometimes must not come to run always.
    const Tree& tree = lookup.tree();
    if (tree.Contains(match.root, value) &&
        network::WhyConditional(tree, value) != network::WhyConditional(tree, match.root)) {
      return false;
    }
  }
  const auto is_inert = [&](NodeId value) {
    const NodeId inner = ArgumentValue(lookup.tree(), value);
    return lookup.tree().Is(inner, Kind::kConstant) || lookup.tree().Is(inner, Kind::kName);
  };
  std::vector<NodeId> order = match.order;
  std::erase_if(order, is_inert);
  std::erase_if(used, is_inert);
  return !any_acts || order == used;
}

NodeId Replace(Editor& editor, const Pattern& replacement, const Match& match,
               const std::function<std::string(const std::string&)>& spell) {
  const Tree& tree = editor.tree();
  const Tree& wanted = replacement.tree();
  std::string old_text;
  for (const NodeId statement : std::views::reverse(match.absorbed)) {
    editor.Open(statement);
    old_text += Print(tree, statement);
  }
  editor.Open(match.root);
  old_text += Print(tree, tree.StatementOf(match.root));
  std::vector<NodeId> operands;
  std::map<NodeId, std::string> taken;  // With its text, for a second use.
  const auto hole = [&](NodeId value) {
    const auto [entry, is_new] = taken.try_emplace(value);
    operands.push_back(is_new ? python::TakeOutWhole(editor, value)
                              : python::ParseExpression(editor, entry->second));
    if (is_new) entry->second = Print(tree, operands.back());
    return python::Hole(operands.size() - 1);
  };
  // An argument is taken apart only once, as that leaves a placeholder in it.
  std::map<NodeId, NodeId> values;
  const auto argument = [&](NodeId id) {
    if (!tree.Is(id, Kind::kKeyword) && !tree.Is(id, Kind::kStarred)) return hole(id);
    const std::string mark =
        tree.Is(id, Kind::kStarred) ? "*" : (tree.Name(id).empty() ? "**" : "=");
    return std::string(tree.Name(id)) + mark +
           hole(values.try_emplace(id, tree.First(id)).first->second);
  };

  const std::function<std::string(NodeId)> print = [&](NodeId id) -> std::string {
    if (!replacement.Single(id).empty()) return hole(Captured(replacement, match, id)->front());
    if (wanted.Is(id, Kind::kName)) return spell(std::string(wanted.Name(id)));
    const std::vector<NodeId> children = wanted.Children(id).ToVector();
    const auto is_rest = [&](NodeId child) { return !replacement.Rest(child).empty(); };
    std::string text;
    if (std::ranges::any_of(children, is_rest)) {
      // Keyword arguments go last, wherever they come from.
      text = print(children[0]) + "(";
      std::vector<std::string> lists[2];
      for (const NodeId child : std::span(children).subspan(1)) {
        if (!is_rest(child)) lists[wanted.Is(child, Kind::kKeyword)].push_back(print(child));
        for (const NodeId each :
             is_rest(child) ? *Captured(replacement, match, child) : std::vector<NodeId>()) {
          lists[tree.Is(each, Kind::kKeyword)].push_back(argument(each));
        }
      }
      std::ranges::copy(lists[1], std::back_inserter(lists[0]));
      for (const std::string& each : lists[0])
        text += (&each == lists[0].data() ? "" : ", ") + each;
      return text + ")";
    }
    uint32_t position = wanted[id].origin.begin;
    for (const NodeId child : children) {
      text.append(wanted.Text({position, wanted[child].origin.begin})).append(print(child));
      position = wanted[child].origin.end;
    }
    return text.append(wanted.Text({position, wanted[id].origin.end}));
  };

  std::string text = print(replacement.root());
  if (text.find_first_of("\r\n") != std::string::npos) text = "(" + text + ")";
  const NodeId result = python::ParseWithOperands(editor, text, operands);
  python::Replace(editor, match.root, result);
  for (const NodeId statement : match.absorbed) python::RemoveStatement(editor, statement);
  python::KeepComments(editor, tree.StatementOf(result), old_text);
  return result;
}

}  // namespace irtool
