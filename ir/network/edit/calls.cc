// Inserting, replacing and erasing the statements and calls of a function.
#include <algorithm>
#include <ranges>

#include "ir/flow/syntax.h"
#include "ir/network/edit/edits.h"
#include "ir/network/edit/hoist.h"
#include "ir/network/graph/division.h"
#include "ir/network/graph/edges.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

using Part = Item::Part;

// The nested value that text such as `fc_var` or `fc_var.T` refers to, or null.
Item* NestedValue(const Body& body, const std::string& text) {
  const auto found = body.code->temporaries.find(text.substr(0, text.find('.')));
  Item* item = found != body.code->temporaries.end() ? found->second : nullptr;
  return item != nullptr && IsAlive(*item) && IsNested(*item) ? item : nullptr;
}

void HoistNamed(Network& network, Body& body, const std::string& text) {
  if (Item* nested = NestedValue(body, text)) Hoist(network, *nested);
}

void HoistMentioned(Network& network, Body& body, const Draft& draft) {
  for (const Supplied& argument : draft.arguments) HoistNamed(network, body, argument.text);
  for (const std::string& target : draft.targets) HoistNamed(network, body, target);
}

// Parses the draft's call and makes its item. `operands` fill the holes in its arguments.
Item& MakeCall(Network& network, Body& body, const Draft& draft, std::span<const NodeId> operands,
               const std::function<void(Editor&, NodeId)>& place) {
  const std::string& stem = draft.name.empty() ? draft.callee.stem : draft.name;
  std::string name = body.scope->node_names.Fresh(stem);
  while (draft.callee.held && body.context.self != kNoObject &&
         !IsFreeAttribute(network, body, name)) {
    name = body.scope->node_names.Fresh(stem);
  }
  std::string text = Spell(network, body, draft.callee, name) + "(";
  for (size_t i = 0; i < draft.arguments.size(); ++i) {
    const std::string& keyword = draft.keywords[i];
    text.append(i > 0 ? ", " : "")
        .append(keyword)
        .append(keyword.empty() || keyword == "**" ? "" : "=");
    text += Spell(network, body, draft.arguments[i]);
  }
  Editor& editor = network.Edit(body);
  const Tree& tree = body.tree();
  const NodeId call = python::ParseWithOperands(editor, text + ")", operands);
  if (!tree.Is(call, Kind::kCall)) throw EditError("`" + text + ")` is not one call");
  for (const NodeId argument : irtool::Arguments(tree, call)) {
    const auto is_name = [&](NodeId id) { return tree.Is(id, Kind::kName); };
    if (std::ranges::none_of(tree.Subtree(argument).ToVector(), is_name)) {
      body.code->literals.insert(ArgumentValue(tree, argument));
    }
  }
  place(editor, call);
  Item& item = RegisterAs(network, body, call, name);
  item.as_leaf = draft.as_leaf;
  Register(network, body, tree.StatementOf(call));
  return item;
}

Item& MakeStatement(Network& network, Body& body, const Draft& draft,
                    const std::function<void(Editor&, NodeId)>& place) {
  std::string text;
  for (const std::string& target : draft.targets) {
    text += (text.empty() ? "" : ", ") + target;
    body.scope->variable_names.Reserve(target);
  }
  return MakeCall(network, body, draft, {}, [&](Editor& editor, NodeId call) {
    const NodeId statement = python::ParseStatement(editor, text.empty() ? "_" : text + " = _");
    python::Replace(editor, body.tree().Last(statement), call);
    place(editor, statement);
  });
}

Item& InsertParameter(Network& network, Item& anchor, const Draft& draft) {
  Body& body = *anchor.body;
  const Tree& tree = body.tree();
  const std::string& name = draft.targets[0];
  if (TypeOf(network, anchor) != NodeType::kInput) {
    throw EditError("an input can only follow another, and " + Label(anchor) + " is none");
  }
  bool required_follows = false;
  for (const NodeId other : tree.Children(body.code->function)) {
    if (tree.Is(other, Kind::kParameter) && tree.Name(other) == name) {
      throw EditError("the function of " + Label(anchor) + " has a parameter `" + name + "`");
    }
  }
  for (const NodeId later : tree.SiblingsAfter(anchor.node)) {
    required_follows |= tree.Is(later, Kind::kParameter) &&
                        tree[later].variant == Variant::kPlain &&
                        tree.Child(later, Field::kDefault) == kNoNode;
  }
  if (tree[anchor.node].variant == Variant::kPositionalOnly ||
      (!draft.arguments.empty() && (required_follows || draft.arguments[0].held))) {
    throw EditError("this parameter cannot follow " + Label(anchor) +
                    ": put it last, with a constant for its default");
  }
  std::string text = name;
  if (!required_follows) {
    text += "=" + (draft.arguments.empty() ? "None" : Spell(network, body, draft.arguments[0]));
  }
  Editor& editor = network.Edit(body);
  const NodeId parameter =
      editor.Detach(tree.First(python::ParseStatement(editor, "def _(" + text + "): pass")));
  const NodeId next = tree.Next(anchor.node);
  editor.SetGap(body.code->function, next, ", " + editor.Gap(body.code->function, next));
  editor.Insert(body.code->function, next, 2, parameter);
  body.scope->variable_names.Reserve(name);
  return RegisterAs(network, body, parameter, body.scope->node_names.Fresh("input_" + name));
}

// Remembers who reads what some statements bind, to see that they still get a value afterwards.
class UsersCheck {
 public:
  explicit UsersCheck(Body& body) : body_(body) {}

  void Add(const Item& item, NodeId statement) {
    Dataflow& dataflow = body_.code->dataflow;
    for (const NodeId id : body_.tree().Subtree(statement)) {
      if (!IsBinding(body_.tree()[id])) continue;
      for (const NodeId read : dataflow.UsersOf(id)) {
        reads_.push_back({read, dataflow.ProvidersOf(read).maybe_unbound, Label(item)});
      }
    }
  }

  void Verify() const {
    for (const Read& read : reads_) {
      if (!body_.tree().IsAttached(read.node)) continue;
      const Dataflow::Providers providers = body_.code->dataflow.ProvidersOf(read.node);
      if (!providers.bindings.empty() && (read.maybe_unbound || !providers.maybe_unbound)) continue;
      throw EditError("without " + read.producer + ", `" +
                      std::string(body_.tree().Name(read.node)) + "` is undefined on line " +
                      std::to_string(body_.LineOf(read.node)) +
                      ": point its users elsewhere first, or use `bypass`");
    }
  }

 private:
  struct Read {
    NodeId node;
    bool maybe_unbound;
    std::string producer;
  };

  Body& body_;
  std::vector<Read> reads_;
};

// The statement that the item is, once it has one.
NodeId StatementFor(Network& network, Item& item) {
  const Tree& tree = item.body->tree();
  if (item.part == Part::kValue) return Hoist(network, item);
  const bool in_clause = item.part != Part::kStatement &&
                         tree.Is(tree.Parent(item.node), Kind::kIf) &&
                         tree.Previous(item.node) != tree.First(tree.Parent(item.node));
  if (in_clause)
    throw EditError(Label(item) + " is an `elif`, so no statement can stand beside it");
  return tree.StatementOf(item.node);
}

// Keeps the nesting, and so works anywhere, if the draft takes the same values and gives the same.
Item* ReplaceInPlace(Network& network, Item& old, Draft draft, const Items& absorbed) {
  Body& body = *old.body;
  const Tree& tree = body.tree();
  if (!std::ranges::equal(draft.targets, Targets(network, old), {}, {}, &Operand::text)) {
    return nullptr;
  }
  std::vector<NodeId> kept;
  for (std::vector<NodeId> pending{old.node}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id != old.node && std::ranges::find(absorbed, id, &Item::node) == absorbed.end()) {
      kept.push_back(id);
      continue;
    }
    const std::vector<NodeId> operands = NestedOperands(body, id);
    pending.insert(pending.end(), operands.rbegin(), operands.rend());
  }
  size_t next = 0;
  for (Supplied& argument : draft.arguments) {
    const Item* nested = NestedValue(body, argument.text);
    if (nested == nullptr) continue;
    if (next == kept.size() || kept[next] != nested->node) return nullptr;
    argument.text.replace(0, nested->variable.size(), python::Hole(next++));
  }
  if (next != kept.size()) return nullptr;

  Editor& editor = network.Edit(body);
  for (NodeId& operand : kept)
    operand = python::TakeOutWhole(editor, tree.WithParentheses(operand));
  const bool was_nested = IsNested(old);
  Item& item = MakeCall(network, body, draft, kept,
                        [&](Editor& same, NodeId call) { python::Replace(same, old.node, call); });
  if (was_nested) {
    item.variable = old.variable;
    network.Set(body.code->temporaries[old.variable], &item);
  }
  return &item;
}

Items ReplaceInCode(Network& network, Item& old, const std::vector<Draft>& drafts,
                    const Items& absorbed) {
  Body& body = *old.body;
  const Tree& tree = body.tree();
  UsersCheck check(body);
  std::string old_text;
  std::set<NodeId> printed;
  for (const Item* each : absorbed) printed.insert(tree.StatementOf(each->node));
  printed.insert(tree.StatementOf(old.node));
  for (const NodeId statement : printed) {
    network.Edit(body).Open(statement);
    if (!IsCompound(tree[statement].kind)) old_text += Print(tree, statement);
  }
  Items made;
  if (old.part == Part::kValue && drafts.size() == 1) {
    if (Item* item = ReplaceInPlace(network, old, drafts[0], absorbed)) made = {item};
  }
  const bool in_place = !made.empty();
  if (!in_place) {
    const NodeId statement = StatementFor(network, old);
    HoistOperands(network, old);
    for (Item* inner : std::views::reverse(absorbed)) {
      Hoist(network, *inner);
      HoistOperands(network, *inner);
    }
    for (const Draft& draft : drafts) HoistMentioned(network, body, draft);
    check.Add(old, statement);
    NodeId previous = kNoNode;
    for (const Draft& draft : drafts) {
      made.push_back(&MakeStatement(network, body, draft, [&](Editor& editor, NodeId added) {
        if (previous != kNoNode) {
          python::InsertStatement(editor, tree.Parent(previous), previous, added);
        } else if (IsCompound(tree[statement].kind)) {
          python::InsertBefore(editor, statement, added);
          python::RemoveStatement(editor, statement);
        } else {
          python::ReplaceStatement(editor, statement, added);
        }
        previous = added;
      }));
    }
  }
  for (Item* inner : std::views::reverse(absorbed)) {
    if (!IsAlive(*inner) || IsNested(*inner)) continue;
    // What is nested in it and stays is the replacement's to use.
    HoistOperands(network, *inner);
    check.Add(*inner, tree.StatementOf(inner->node));
    python::RemoveStatement(network.Edit(body), tree.StatementOf(inner->node));
  }
  check.Verify();
  if (in_place) python::KeepComments(network.Edit(body), tree.StatementOf(made[0]->node), old_text);
  return made;
}

}  // namespace

void RequireAlive(const Item& item) {
  if (!IsAlive(item)) throw EditError(Label(item) + " has been erased or replaced");
}

Item& Insert(Network& network, Item& anchor, bool before, const Draft& draft) {
  RequireAlive(anchor);
  if (anchor.part == Part::kSlot) return InsertSlot(network, anchor, before, draft);
  if (before && (anchor.part == Part::kParameter || anchor.part == Part::kElse)) {
    throw EditError("nothing can stand before " + Label(anchor));
  }
  if (draft.is_parameter) return InsertParameter(network, anchor, draft);
  Body& body = *anchor.body;
  const Tree& tree = body.tree();
  const bool at_top = anchor.part == Part::kParameter;
  const NodeId statement =
      at_top ? python::Docstring(tree, body.block()) : StatementFor(network, anchor);
  if (!before && tree.Is(statement, Kind::kReturn)) {
    throw EditError("nothing runs after " + Label(anchor) + ": insert before it");
  }
  if (before) HoistOperands(network, anchor);
  HoistMentioned(network, body, draft);
  return MakeStatement(network, body, draft, [&](Editor& editor, NodeId added) {
    if (before) return python::InsertBefore(editor, statement, added);
    python::InsertStatement(editor, at_top ? body.block() : tree.Parent(statement), statement,
                            added);
  });
}

Items Replace(Network& network, Item& old, const std::vector<Draft>& drafts,
              const Items& absorbed) {
  RequireAlive(old);
  if (drafts.empty()) throw EditError("no node was given to replace " + Label(old) + " with");
  if (old.part == Part::kParameter || old.part == Part::kElse ||
      std::ranges::any_of(drafts, &Draft::is_parameter)) {
    throw EditError(Label(old) +
                    " cannot be replaced by that: inputs and clauses are not statements");
  }
  if (old.part != Part::kSlot) return ReplaceInCode(network, old, drafts, absorbed);
  Items made{&ReplaceSlot(network, old, drafts[0])};
  for (const Draft& draft : std::span(drafts).subspan(1)) {
    made.push_back(&InsertSlot(network, *made.back(), false, draft));
  }
  for (Item* inner : absorbed) VacateSlot(network, *inner);
  return made;
}

void Erase(Network& network, Item& item) {
  RequireAlive(item);
  if (item.part == Part::kSlot) return EraseSlot(network, item);
  if (item.part == Part::kParameter) throw EditError(Label(item) + " is an input, so it stays");
  Body& body = *item.body;
  const Tree& tree = body.tree();
  if (IsNested(item)) {
    throw EditError("without " + Label(item) + ", `" + VariableOf(item) +
                    "` is undefined: point its user elsewhere first, or use `bypass`");
  }
  UsersCheck check(body);
  const bool is_clause = item.part == Part::kArm || item.part == Part::kElse;
  if (!is_clause) HoistOperands(network, item);
  check.Add(item, tree.StatementOf(item.node));
  Editor& editor = network.Edit(body);
  if (!is_clause) {
    python::RemoveStatement(editor, tree.StatementOf(item.node));
  } else if (item.part == Part::kElse) {
    python::RemoveClausesAfter(editor, item.node);
  } else if (tree.Next(item.node) == kNoNode) {
    python::SettleTest(editor, item.node, false);
  } else {
    // The clauses after it still depend on its test.
    for (const NodeId statement : tree.Children(item.node).ToVector()) {
      python::RemoveStatement(editor, statement);
    }
  }
  check.Verify();
}

void SetArgument(Network& network, Item& item, size_t index, const Supplied& value) {
  RequireAlive(item);
  if (item.part == Part::kSlot) {
    throw EditError(Label(item) + " gets its input from its container, not from an argument");
  }
  Body& body = *item.body;
  const Tree& tree = body.tree();
  const std::vector<Operand> arguments = Arguments(network, item);
  if (index >= arguments.size()) {
    throw EditError(Label(item) + " has no argument " + std::to_string(index) + ": it has " +
                    std::to_string(arguments.size()));
  }
  if (!value.text.empty() && arguments[index].text == value.text) return;
  if (ArgumentsOf(item)[index] == item.node) {
    throw EditError("the argument of " + Label(item) + " is the node itself: use `replace`");
  }
  HoistNamed(network, body, value.text);
  // An edit rewires nothing, so a producer that loses its user still runs.
  if (Item* old = NestedValue(body, arguments[index].text)) {
    const auto is_call = [&](NodeId id) {
      return tree.Is(id, Kind::kCall) || tree.Is(id, Kind::kName);
    };
    if (std::ranges::any_of(tree.Subtree(old->node).ToVector(), is_call)) Hoist(network, *old);
  }
  const std::string text = Spell(network, body, value);
  Editor& editor = network.Edit(body);
  const NodeId argument = ArgumentsOf(item)[index];
  const NodeId added = python::ParseExpression(editor, text);
  if (FreeNames(text).empty()) body.code->literals.insert(tree.Unwrap(added));
  python::Replace(editor, tree.Is(argument, Kind::kKeyword) ? tree.First(argument) : argument,
                  added);
  Register(network, body, tree.StatementOf(item.node));
}

}  // namespace irtool::network
