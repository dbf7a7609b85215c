// Edits that change the value that a node's users get, and leave the statements where they are.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/edit/edits.h"
#include "ir/network/graph/division.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/python/precedence.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

using Part = Item::Part;

// The wrapper as an expression with a hole for the value.
std::string WrapperText(Network& network, Body& body, const Supplied& wrapper) {
  if (const size_t at = wrapper.text.find("$X"); at != std::string::npos) {
    std::string text = std::string(wrapper.text).replace(at, 2, python::Hole(0));
    if (text.find("$X") != std::string::npos) {
      throw EditError("`$X` may stand only once in `" + wrapper.text +
                      "`, or its node would run twice");
    }
    RequireUnshadowed(network, body, text);
    RequireNames(network, body, text);
    return text;
  }
  const Supplied supplied = wrapper.text.empty() ? wrapper : FromText(wrapper.text);
  if (!supplied.held && !supplied.text.empty()) {
    RequireUnshadowed(network, body, supplied.text);
    const ObjectIds meant = body.lookup().Named(supplied.text);
    if (meant.size() == 1 && network.layers().RoleOf(meant[0]) == Role::kClass &&
        network.layers().Describe(meant[0]).name.find(".nn.") != std::string::npos) {
      throw EditError("`" + supplied.text + "` is a class: write `" + supplied.text + "()`");
    }
  }
  std::string callee = Spell(network, body, supplied);
  const NodeId parsed = python::ParseExpression(network.Edit(body), callee);
  if (python::PrecedenceOf(body.tree(), parsed) < python::Precedence::kPrimary) {
    callee = "(" + callee + ")";
  }
  return callee + "(" + python::Hole(0) + ")";
}

// Puts `make(operand)` where `id` is, with `operand` taken out from below or at `id`.
NodeId Splice(Editor& editor, NodeId id, NodeId operand, const std::string& text) {
  const Tree& tree = editor.tree();
  const NodeId holder = python::HoldPlace(editor, id);
  if (operand == id) {
    // Taking out needs a parent.
    editor.Swap(tree.First(python::ParseExpression(editor, "(_)")), id);
  }
  const NodeId taken = python::TakeOutWhole(editor, operand);
  const NodeId result = python::ParseWithOperands(editor, text, {&taken, 1});
  python::Replace(editor, holder, result);
  return tree.Unwrap(result);
}

// The expression whose value the item passes on. One that has none gets a statement `x = x`.
NodeId ValueOf(Network& network, Item& item) {
  Body& body = *item.body;
  const Tree& tree = body.tree();
  if (item.part == Part::kValue) return item.node;
  const bool is_input = TypeOf(network, item) == NodeType::kInput;
  if (is_input || tree.Is(item.node, Kind::kAugAssign)) {
    const std::string name =
        is_input ? std::string(tree.Name(item.node)) : DottedName(tree, tree.First(item.node));
    if (!name.empty()) {
      Editor& editor = network.Edit(body);
      const NodeId statement = python::ParseStatement(editor, name + " = " + name);
      python::InsertStatement(editor, is_input ? body.block() : tree.Parent(item.node),
                              is_input ? python::Docstring(tree, body.block()) : item.node,
                              statement);
      return tree.Last(statement);
    }
  } else if (TypeOf(network, item) != NodeType::kControlFlow && !ArgumentsOf(item).empty()) {
    return tree.Unwrap(ArgumentsOf(item)[0]);
  }
  throw EditError(Label(item) + " has no value to wrap");
}

// The argument for the callee's first parameter, or kNoNode if it cannot be told.
NodeId FirstArgument(Network& network, const Item& item) {
  const Tree& tree = item.body->tree();
  const NodeId first = tree.Next(tree.First(item.node));
  if (!tree.Is(first, Kind::kKeyword) || tree.Next(first) == kNoNode) return first;
  Body* called = item.bodies.empty() ? nullptr : item.bodies[0];
  if (network.layers().RoleOf(ObjectOf(item)) == Role::kNetwork) {
    called = network.EntryOf(network.layers().InstanceOf(ObjectOf(item)));
  }
  // What the frameworks call it.
  const std::string names = called != nullptr ? NodeStem(*TopLevel(network, *called).at(0))
                                              : "input_x input_input input_input_x";
  for (const NodeId argument : Arguments(tree, item.node)) {
    if (Words{names}.Contains("input_" + std::string(tree.Name(argument)))) return argument;
  }
  return kNoNode;
}

// The operand of a call that stands for its input: the receiver of a tensor's method.
NodeId InputOf(Network& network, const Item& item) {
  const Body& body = *item.body;
  const Tree& tree = body.tree();
  if (item.part == Part::kValue && tree.Is(item.node, Kind::kUnaryOp)) return tree.First(item.node);
  if (item.part != Part::kValue || !tree.Is(item.node, Kind::kCall)) {
    throw EditError(Label(item) + " is not a call, so it has no one input to pass on");
  }
  const NodeId callee = Callee(tree, item.node);
  const NodeId base = BaseOfAttributes(tree, callee);
  const bool is_method =
      tree.Is(callee, Kind::kAttribute) && item.callees.empty() && item.slots.empty() &&
      item.bodies.empty() &&
      (tree.Is(base, Kind::kName)
           ? !body.lookup().IsSelf(base) && body.code->dataflow.ProvidersOf(base).local
           : !IsAtom(body, base));
  const NodeId first = FirstArgument(network, item);
  if (!is_method && (first == kNoNode || IsUnpacking(tree, first))) {
    throw EditError(Label(item) + " has no plain first argument to pass on");
  }
  for (const NodeId argument : Arguments(tree, item.node)) {
    if ((is_method || argument != first) && EffectOf(body.lookup(), argument) == Effect::kAny) {
      throw EditError("bypassing " + Label(item) + " would drop `" + Print(tree, argument) +
                      "`, which may have an effect");
    }
  }
  if (is_method) return tree.First(callee);
  return tree.Is(first, Kind::kKeyword) ? tree.First(first) : first;
}

}  // namespace

Item* Wrap(Network& network, Item& item, const Supplied& wrapper) {
  RequireAlive(item);
  const bool is_slot = item.part == Part::kSlot;
  Body& body = is_slot ? WrapperOf(network, item) : *item.body;
  const Tree& tree = body.tree();
  const NodeId value = is_slot ? tree.First(tree.First(body.block())) : ValueOf(network, item);
  const std::string text = WrapperText(network, body, wrapper);
  const NodeId result = Splice(network.Edit(body), value, value, text);
  Register(network, body, tree.StatementOf(result));
  const auto made = body.code->items.find(result);
  return made != body.code->items.end() ? made->second : nullptr;
}

void Bypass(Network& network, Item& item) {
  RequireAlive(item);
  if (item.part == Part::kSlot) return BypassSlot(network, item);
  Body& body = *item.body;
  const Tree& tree = body.tree();
  const NodeId input = InputOf(network, item);
  Editor& editor = network.Edit(body);
  const NodeId statement = tree.StatementOf(item.node);
  editor.Open(item.node);
  const std::string old_text = Print(tree, statement);
  const NodeId result = Splice(editor, item.node, input, python::Hole(0));
  python::KeepComments(editor, statement, old_text);
  // `x = x` and a bare `x` say nothing.
  const NodeId first = tree.First(statement);
  const bool is_idle = tree.Is(result, Kind::kName) && tree.Last(statement) == result &&
                       (tree.Is(statement, Kind::kExpr) ||
                        (tree.Is(statement, Kind::kAssign) && tree.Next(first) == result &&
                         tree.Is(first, Kind::kName) && tree[first].name == tree[result].name));
  if (is_idle) {
    python::RemoveStatement(editor, statement);
  } else {
    Register(network, body, statement);
  }
}

void SetAttribute(Network& network, Item& item, const std::string& name, const Supplied& value) {
  RequireAlive(item);
  Body& body = item.part == Part::kSlot ? WrapperOf(network, item) : *item.body;
  Held held{.name = name, .object = value.object, .target = "." + name, .constructor = value.text};
  if (item.part != Part::kSlot) {
    const Slot* slot = item.callees.size() == 1 ? item.callees[0].slot : nullptr;
    const std::string callee = DottedName(body.tree(), Callee(body.tree(), item.node));
    const std::string key = callee.substr(callee.find('.') + 1);
    if (callee != body.context.self_name + "." + key || key.find('.') != std::string::npos ||
        (slot == nullptr && !body.instance->added.contains(key))) {
      throw EditError(Label(item) + " does not call a layer that is an attribute of `self`");
    }
    held.holder = {key};
    held.target.insert(0, "." + key);
  }
  held.is_setting = true;
  network.Append(body.held, std::move(held));
  body.touched = true;
}

}  // namespace irtool::network
