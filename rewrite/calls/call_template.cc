#include "rewrite/calls/call_template.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "ir/python/precedence.h"
#include "ir/tree/printer.h"
#include "rewrite/calls/template_syntax.h"

namespace irtool {
namespace {

using Form = ParsedTemplate::Form;
using Role = ParsedTemplate::Argument::Role;

struct NewArgument {
  std::string keyword;
  std::string text;      // With `$names`; empty for an old argument as it stands.
  NodeId old = kNoNode;  // The old argument whose place and bytes it takes over.
  std::string old_mark;  // The `$name` in `text` that stands for it.
};

std::vector<NewArgument> PlanArguments(const Tree& tree, const BoundCall& bound,
                                       const ParsedTemplate& parsed) {
  std::vector<std::string> mentioned;
  for (const ParsedTemplate::Argument& each : parsed.arguments) {
    if (each.role == Role::kDropped) mentioned.emplace_back(each.text);
    std::ranges::move(MarksIn(each.text), std::back_inserter(mentioned));
  }
  std::vector<NewArgument> planned;
  for (const auto& [role, keyword, text, is_optional] : parsed.arguments) {
    if (role == Role::kDropped) continue;
    if (role == Role::kRest) {
      bool has_gap = false;  // After one, a position would mean another parameter.
      for (const NodeId old : Arguments(tree, bound.node())) {
        const std::string name(bound.ParameterOf(old));
        const bool is_mentioned = std::ranges::count(mentioned, name) > 0;
        const bool is_kept = std::ranges::count(planned, old, &NewArgument::old) > 0;
        has_gap |= is_mentioned && !is_kept;
        const bool is_named = tree.Is(old, Kind::kKeyword) || has_gap ||
                              (!planned.empty() && !planned.back().keyword.empty());
        if (!is_mentioned)
          planned.push_back(
              {tree.Is(old, Kind::kKeyword) ? std::string(tree.Name(old)) : (is_named ? name : ""),
               "", old});
      }
      continue;
    }
    NewArgument argument{std::string(keyword), std::string(text)};
    for (const std::string& name : MarksIn(text)) {
      const NodeId old = bound.Argument(name);
      if (argument.old == kNoNode && old != kNoNode &&
          std::ranges::count(planned, old, &NewArgument::old) == 0)
        std::tie(argument.old, argument.old_mark) = std::pair(old, name);
    }
    if (!is_optional || argument.old != kNoNode) planned.push_back(std::move(argument));
  }
  return planned;
}

NodeId OperandFor(const Tree& tree, const BoundCall& bound, const std::string& name) {
  return name == "self" ? Receiver(tree, bound.node()) : bound.Value(name);
}

char QuoteOf(const Tree& tree) {
  int doubles = 0;
  for (const NodeId id : tree.Subtree(tree.root())) {
    const std::string_view text = IsLiteral(tree, id, Variant::kStr) ? tree.OriginText(id) : "";
    if (!text.empty() && !text.ends_with("\"\"\"") && !text.ends_with("'''"))
      doubles += text.back() == '"' ? 1 : -1;
    if (std::abs(doubles) > 8) break;
  }
  return doubles >= 0 ? '"' : '\'';
}

bool Has(const Tree& tree, NodeId expression, Kind kind) {
  return std::ranges::any_of(tree.Subtree(expression).ToVector(),
                             [&](NodeId id) { return tree.Is(id, kind); });
}

}  // namespace

void RequireAttached(const Tree& tree, NodeId id) {
  if (!tree.IsAttached(id)) throw EditError("another fix has changed this code");
}

bool IsRepeatable(Values& values, NodeId expression) {
  return !Has(values.tree(), expression, Kind::kCall) && values.EffectsOf(expression) == 0;
}

bool MayInterfere(Values& values, NodeId a, NodeId b) {
  if (!Has(values.tree(), a, Kind::kName) || !Has(values.tree(), b, Kind::kName)) return false;
  const Effects first = values.EffectsOf(a);
  const Effects second = values.EffectsOf(b);
  return ((first | second) & ~effect::kRandom) != 0 || (first & second) != 0;
}

std::string Spell(Editor& editor, Place place, NodeId use, std::string_view text) {
  const Tree& tree = editor.tree();
  const bool has_quote = text.find('\'') != text.npos;
  char quote = has_quote ? QuoteOf(tree) : '\'';
  // Before 3.12, an f-string's quote would end it.
  for (const NodeId outer : tree.Ancestors(has_quote ? use : kNoNode)) {
    if (tree.Is(outer, Kind::kJoinedStr)) quote = tree.OriginText(outer).back() == '"' ? '\'' : '"';
  }
  std::string spelled;
  for (size_t at = 0; at < text.size();) {
    const size_t end = text[at] == '@' ? EndOfName(text, at + 1, true) : at + 1;
    spelled += end > at + 1 ? RequireName(editor, place, use, text.substr(at + 1, end - at - 1))
                            : std::string(1, text[at] == '\'' ? quote : text[at]);
    at = end;
  }
  return spelled;
}

void Respell(Editor& editor, Place place, NodeId name, std::string_view text) {
  const Tree& tree = editor.tree();
  RequireAttached(tree, name);
  if (text.starts_with('.'))
    return tree.Name(name) != text.substr(1) ? python::Rename(editor, name, text.substr(1))
                                             : void();
  const std::string spelled = Spell(editor, place, name, text);
  if (spelled != Print(tree, name))
    python::Replace(editor, name, python::ParseExpression(editor, spelled));
}

std::string CallTemplate::Callee() const {
  return call.starts_with('@') ? call.substr(1, EndOfName(call, 1, true) - 1) : "";
}

std::string CallTemplate::Obstacle(Values& values, const BoundCall& bound) const {
  const Tree& tree = values.tree();
  std::vector<NodeId> order;  // The operands as the new code evaluates them.
  const auto add_marks = [&](std::string_view text) {
    for (const std::string& name : MarksIn(text)) {
      if (extras.contains(name)) continue;
      if (OperandFor(tree, bound, name) != kNoNode) order.push_back(OperandFor(tree, bound, name));
      if (name != "self" && bound.Text(name).empty()) return false;
    }
    return true;
  };
  const ParsedTemplate parsed = ParsedTemplate::Of(call);
  const bool keeps_rest =
      std::ranges::count(parsed.arguments, Role::kRest, &ParsedTemplate::Argument::role) > 0;
  bool is_clear = add_marks(parsed.head) && (!bound.is_unclear() || keeps_rest);
  for (const NewArgument& each : PlanArguments(tree, bound, parsed)) {
    if (each.text.empty()) order.push_back(ArgumentValue(tree, each.old));
    is_clear &= add_marks(each.text);
  }
  if (!is_clear || !add_marks(wrap)) return "unpacked arguments hide what the call is given";

  for (const NodeId argument : Arguments(tree, bound.node())) {
    const NodeId value = ArgumentValue(tree, argument);
    const auto count = std::ranges::count(order, value);
    if (count == 0 && values.EffectsOf(value) != 0)
      return "the fix would drop an argument that may have an effect";
    if (count > 1 && !IsRepeatable(values, value))
      return "the fix would evaluate an argument twice: give it a name first";
    for (const NodeId later : tree.SiblingsAfter(argument)) {
      const NodeId other = ArgumentValue(tree, later);
      if (count > 0 && std::ranges::find(order, other) < std::ranges::find(order, value) &&
          MayInterfere(values, value, other))
        return "the fix would evaluate the arguments in another order: give them names first";
    }
  }
  return {};
}

bool CallTemplate::Reorders(const Tree& tree, const BoundCall& bound) const {
  std::vector<NodeId> kept;
  for (const NewArgument& each : PlanArguments(tree, bound, ParsedTemplate::Of(call))) {
    if (each.old != kNoNode) kept.push_back(each.old);
  }
  std::vector<NodeId> written = Arguments(tree, bound.node()).ToVector();
  std::erase_if(written, [&](NodeId id) { return std::ranges::count(kept, id) == 0; });
  return kept != written;
}

std::string CallTemplate::Describe(const Tree& tree, const BoundCall& bound) const {
  const auto brief = [&](NodeId id) {
    return Print(tree, id).size() > 30 ? "..." : OneLine(tree, id);
  };
  const auto text_of = [&](const std::string& name) {
    const NodeId operand = extras.contains(name) ? kNoNode : OperandFor(tree, bound, name);
    if (tree.Is(operand, Kind::kIfExp) || tree.Is(operand, Kind::kBoolOp))
      return "(" + brief(operand) + ")";
    return extras.contains(name) ? extras.at(name)
                                 : (operand != kNoNode ? brief(operand) : bound.Text(name));
  };
  const auto plain = [&](std::string text) {
    std::erase(text, '@');
    return FillMarks(text, text_of);
  };
  const ParsedTemplate parsed = ParsedTemplate::Of(call);
  std::string text = plain(std::string(parsed.head));
  if (const NodeId owner = Receiver(tree, bound.node()); parsed.form == Form::kMember)
    text.insert(0, (brief(owner) == "..." ? "" : brief(tree.WithParentheses(owner))) +
                       (receiver.empty() ? "" : receiver.substr(1)));
  if (parsed.is_called) {
    if (text == "$$") text = brief(tree.First(bound.node()));
    text += '(';
    for (const NewArgument& each : PlanArguments(tree, bound, parsed)) {
      text += (text.ends_with('(') ? "" : ", ") + (each.keyword.empty() ? "" : each.keyword + "=");
      text += each.text.empty()
                  ? brief(each.keyword.empty() ? each.old : ArgumentValue(tree, each.old))
                  : plain(each.text);
    }
    text += ')';
  }
  if (wrap.empty()) return text;
  const size_t hole = wrap.starts_with('_') ? 0 : wrap.find("(_") + 1;
  return plain(wrap.substr(0, hole)) + text + plain(wrap.substr(hole + 1));
}

void CallTemplate::Apply(Editor& editor, Place place, NodeId node) const {
  const Tree& tree = editor.tree();
  RequireAttached(tree, node);
  const std::optional<BoundCall> bound = BoundCall::Bind(tree, node, signature);
  if (!bound) throw EditError("another fix has changed this call");
  // All text is made before anything moves. An operand that is copied gets parentheses if it may
  // need them.
  const auto make = [&](std::string_view text, std::string kept) {
    const bool is_alone = text.starts_with('$') && EndOfName(text, 1) == text.size();
    return FillMarks(Spell(editor, place, node, text), [&](const std::string& name) -> std::string {
      if (name == kept) return kept.clear(), "_";
      if (extras.contains(name)) return extras.at(name);
      const NodeId operand = OperandFor(tree, *bound, name);
      if (operand == kNoNode) return Spell(editor, place, node, bound->Text(name));
      const std::string copy = Print(tree, operand);
      const bool is_loose =
          !is_alone && python::PrecedenceOf(tree, operand) < python::Precedence::kPrimary;
      return is_loose || copy.find_first_of("\r\n") != copy.npos ? "(" + copy + ")" : copy;
    });
  };
  const std::string around = make(wrap, "");
  const ParsedTemplate parsed = ParsedTemplate::Of(call);
  if (parsed.form == Form::kExpression) {
    const NodeId made = python::ParseExpression(editor, make(parsed.head, ""));
    return python::Replace(editor, node, made);
  }
  std::vector<NewArgument> planned = PlanArguments(tree, *bound, parsed);
  // A receiver that becomes the first argument moves there with its comments.
  const bool moves_receiver =
      parsed.form == Form::kLibrary && !planned.empty() && planned[0].text == "$self";
  if (moves_receiver) planned.erase(planned.begin());
  for (NewArgument& each : planned) each.text = make(each.text, each.old_mark);

  std::vector<NodeId> kept;
  for (const NewArgument& each : planned) {
    if (each.old != kNoNode) kept.push_back(each.old);
  }
  python::KeepArguments(editor, node, kept);
  NodeId next = tree.Next(tree.First(node));
  for (const NewArgument& each : planned) {
    NodeId argument = each.old;
    if (argument == kNoNode) {
      python::InsertArgument(editor, node, next, python::ParseExpression(editor, each.text));
      argument = next != kNoNode ? tree.Previous(next) : tree.Last(node);
    } else if (each.text.size() > 1) {
      const bool is_named = tree.Is(argument, Kind::kKeyword);
      const NodeId wrapped =
          python::Wrap(editor, is_named ? tree.First(argument) : argument, each.text);
      if (!is_named) argument = tree.WithParentheses(wrapped);
    }
    next =
        tree.Next(IsUnpacking(tree, argument) ? argument
                                              : python::SetKeyword(editor, argument, each.keyword));
  }
  const NodeId function = irtool::Callee(tree, node);
  if (!receiver.empty()) python::Wrap(editor, tree.First(function), receiver);
  if (moves_receiver) {
    const NodeId made = python::ParseExpression(editor, Spell(editor, place, node, parsed.head));
    const NodeId moved = python::TakeOut(editor, tree.First(function));
    python::Replace(editor, function, made);
    python::InsertArgument(editor, node, tree.Next(tree.First(node)), moved);
  } else if (parsed.form != Form::kSameCallee) {
    Respell(editor, place, function, parsed.head);
  }
  if (!parsed.is_called) python::Replace(editor, node, editor.Detach(tree.First(node)));
  if (!around.empty()) python::Wrap(editor, node, around);
}

}  // namespace irtool
