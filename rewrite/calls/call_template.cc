#include "rewrite/calls/call_template.h"

#include <algorithm>
#include <functional>

#include "ir/flow/syntax.h"
#include "ir/python/characters.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "ir/python/precedence.h"
#include "ir/tree/printer.h"

namespace irtool {
namespace {

struct NewArgument {
  std::string keyword;
  std::string text;      // With `$names`; empty for an old argument as it stands.
  NodeId old = kNoNode;  // The old argument whose place and bytes it takes over.
  std::string old_mark;  // The `$name` in `text` that stands for it.
};

size_t EndOfName(std::string_view text, size_t at, bool is_dotted = false) {
  while (at < text.size() && (python::IsNameByte(text[at]) || (is_dotted && text[at] == '.'))) ++at;
  return at;
}

std::vector<std::string> MarksIn(std::string_view text) {
  std::vector<std::string> names;
  for (size_t at = text.find('$'); at != text.npos; at = text.find('$', at + 1)) {
    if (EndOfName(text, at + 1) > at + 1)
      names.emplace_back(text.substr(at + 1, EndOfName(text, at + 1) - at - 1));
  }
  return names;
}

std::vector<std::string_view> ArgumentTexts(std::string_view call) {
  std::vector<std::string_view> texts;
  if (call.find('(') == call.npos) return texts;
  size_t begin = call.find('(') + 1;
  int depth = 0;
  for (size_t at = begin; at < call.size(); ++at) {
    if (depth == 0 && (call[at] == ',' || call[at] == ')') && at > begin) {
      texts.push_back(call.substr(begin, at - begin));
      begin = at + 2;
    }
    depth += int{call[at] == '(' || call[at] == '['} - int{call[at] == ')' || call[at] == ']'};
  }
  return texts;
}

std::vector<NewArgument> PlanArguments(const Tree& tree, const BoundCall& bound,
                                       std::string_view call) {
  std::vector<std::string> mentioned = MarksIn(call);
  for (const std::string_view text : ArgumentTexts(call)) {
    if (text.starts_with('-') && bound.Knows(text.substr(1)))
      mentioned.emplace_back(text.substr(1));
  }
  std::vector<NewArgument> planned;
  for (std::string_view text : ArgumentTexts(call)) {
    if (text.starts_with('-') && bound.Knows(text.substr(1))) continue;
    if (text == "...") {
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
    NewArgument argument;
    if (const size_t end = EndOfName(text, 0); end > 0 && text.substr(end).starts_with('=')) {
      argument.keyword = text.substr(0, end);
      text.remove_prefix(end + 1);
    }
    const bool is_optional = text.ends_with('?');
    argument.text = text.substr(0, text.size() - (is_optional ? 1 : 0));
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

// Replaces each `$name` by what `text_of` gives for it.
std::string Fill(std::string_view text,
                 const std::function<std::string(const std::string&)>& text_of) {
  std::string filled;
  for (size_t at = 0; at < text.size();) {
    const size_t end = text[at] == '$' ? EndOfName(text, at + 1) : at + 1;
    filled += end > at + 1 ? text_of(std::string(text.substr(at + 1, end - at - 1)))
                           : std::string(1, text[at]);
    at = end;
  }
  return filled;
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
  char quote = text.find('\'') == text.npos ? '\'' : QuoteOf(tree);
  for (const NodeId outer :
       tree.Ancestors(use)) {  // Before 3.12, an f-string's quote would end it.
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
  const bool is_whole = call.starts_with('=');
  bool is_clear =
      (!is_whole || add_marks(call)) && (!bound.is_unclear() || call.find("...") != call.npos);
  for (const NewArgument& each :
       is_whole ? std::vector<NewArgument>() : PlanArguments(tree, bound, call)) {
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
  for (const NewArgument& each : PlanArguments(tree, bound, call)) {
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
    return Fill(text, text_of);
  };
  std::string text =
      call.starts_with('=') ? plain(call.substr(1)) : plain(call.substr(0, call.find('(')));
  if (const NodeId owner = Receiver(tree, bound.node()); call.starts_with('.'))
    text.insert(0, (brief(owner) == "..." ? "" : brief(tree.WithParentheses(owner))) +
                       (receiver.empty() ? "" : receiver.substr(1)));
  if (!call.starts_with('=') && call.ends_with(')')) {
    if (text == "$$") text = brief(tree.First(bound.node()));
    text += '(';
    for (const NewArgument& each : PlanArguments(tree, bound, call)) {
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
    return Fill(Spell(editor, place, node, text), [&](const std::string& name) -> std::string {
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
  if (call.starts_with('=')) {
    const NodeId made = python::ParseExpression(editor, make(call.substr(1), ""));
    return python::Replace(editor, node, made);
  }
  std::vector<NewArgument> planned = PlanArguments(tree, *bound, call);
  // A receiver that becomes the first argument moves there with its comments.
  const bool moves_receiver =
      call.starts_with('@') && !planned.empty() && planned[0].text == "$self";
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
  const std::string callee = call.substr(0, call.find('('));
  if (!receiver.empty()) python::Wrap(editor, tree.First(function), receiver);
  if (moves_receiver) {
    const NodeId made = python::ParseExpression(editor, Spell(editor, place, node, callee));
    const NodeId moved = python::TakeOut(editor, tree.First(function));
    python::Replace(editor, function, made);
    python::InsertArgument(editor, node, tree.Next(tree.First(node)), moved);
  } else if (callee != "$$") {
    Respell(editor, place, function, callee);
  }
  if (callee == call) python::Replace(editor, node, editor.Detach(tree.First(node)));
  if (!around.empty()) python::Wrap(editor, node, around);
}

}  // namespace irtool
