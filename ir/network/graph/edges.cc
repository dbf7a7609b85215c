#include "ir/network/graph/edges.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/graph/division.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

using Part = Item::Part;

Item* LiveItem(const Body& body, NodeId id) {
  const auto found = body.code->items.find(id);
  return found != body.code->items.end() && IsAlive(*found->second) ? found->second : nullptr;
}

// An edit can leave a value where the view does not divide the code, as in a ternary.
bool IsHidden(const Item& item) {
  const Body& body = *item.body;
  const Tree& tree = body.tree();
  for (const Item* inner = &item; body.touched && IsNested(*inner);) {
    const NodeId value = inner->node;
    if (tree.Is(value, Kind::kCall) && body.lookup().BuiltinCalled(value).empty()) break;
    inner = nullptr;
    for (NodeId id = value; inner == nullptr && id != kNoNode; id = tree.Parent(id)) {
      inner = LiveItem(body, tree.Is(tree.Parent(id), Kind::kIf) ? tree.Next(id) : tree.Parent(id));
    }
    if (inner == nullptr || std::ranges::count(NestedOperands(body, inner->node), value) == 0) {
      return true;
    }
  }
  return false;
}

Item* Find(const Body& body, NodeId id) {
  Item* item = LiveItem(body, id);
  return item != nullptr && !IsHidden(*item) ? item : nullptr;
}

// The item that a node is a plain part of.
Item* Owner(const Body& body, NodeId id) {
  const Tree& tree = body.tree();
  for (; id != kNoNode; id = tree.Parent(id)) {
    const NodeId parent = tree.Parent(id);
    if (tree.Is(parent, Kind::kIf)) return Find(body, tree.Next(id));
    if (const NodeId value = ComputedValue(body, parent); value != kNoNode) {
      return Find(body, value);
    }
    if (Item* item = Find(body, parent)) return item;
  }
  return nullptr;
}

int ArgumentHolding(const Item& item, NodeId id) {
  const std::vector<NodeId> arguments = ArgumentsOf(item);
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (item.body->tree().Contains(arguments[index], id)) return static_cast<int>(index);
  }
  return -1;
}

// The edges into the item that uses the value at `id`; an `else` shares the test of its `if`.
void AddUses(std::vector<Edge>& edges, Item& from, int target, NodeId id) {
  Item* user = Owner(*from.body, id);
  if (user == nullptr) return;
  edges.push_back({&from, target, user, ArgumentHolding(*user, id)});
  const auto other = from.body->code->else_items.find(user->node);
  if (other != from.body->code->else_items.end() && IsAlive(*other->second)) {
    edges.push_back({&from, target, other->second, 0});
  }
}

bool IsAttribute(const Tree& tree, NodeId id, Variant use) {
  return tree.Is(id, Kind::kAttribute) && tree[id].variant == use &&
         tree.Is(tree.First(id), Kind::kName);
}

// The names and attributes whose value a node reads, where they are assigned.
std::vector<NodeId> SourcesOf(const Body& body, NodeId id) {
  Dataflow& dataflow = body.code->dataflow;
  if (IsRead(body.tree(), id) && !body.lookup().IsSelf(id))
    return dataflow.ProvidersOf(id).bindings;
  const NodeId store =
      IsAttribute(body.tree(), id, Variant::kPlain) ? dataflow.StoreBefore(id) : kNoNode;
  return store != kNoNode ? std::vector{store} : std::vector<NodeId>();
}

// The names that an item binds, each with the index of its target.
std::vector<std::pair<NodeId, int>> BindingsOf(const Item& item) {
  const Tree& tree = item.body->tree();
  std::vector<NodeId> tops = ExpressionsOf(item);
  if (item.part == Part::kParameter) {
    tops = tree.Children(item.body->code->function).ToVector();
    std::erase_if(tops, [&](NodeId id) { return Find(*item.body, id) != &item; });
  } else if (item.part == Part::kValue) {
    tops = tree.Children(AssignmentOf(tree, item.node)).ToVector();
    std::erase_if(tops, [&](NodeId id) { return tree[id].field != Field::kTarget; });
  }
  const std::vector<NodeId> targets = TargetsOf(item);
  std::vector<std::pair<NodeId, int>> bindings;
  if (IsBinding(tree[item.node]) && item.part == Part::kStatement)
    bindings.emplace_back(item.node, 0);
  for (const NodeId top : tops) {
    for (const NodeId id : tree.Subtree(top)) {
      if (!IsBinding(tree[id]) && !IsAttribute(tree, id, Variant::kStore)) continue;
      const auto target = std::ranges::find(targets, id);
      bindings.emplace_back(id, target == targets.end() ? 0 : target - targets.begin());
    }
  }
  return bindings;
}

// The item before or after a child of a container that runs its children in turn.
Item* Neighbour(Network& network, const Item& item, int step) {
  const std::vector<Slot*> slots = item.slot->owner->Slots();
  const auto index = std::ranges::find(slots, item.slot) - slots.begin() + step;
  if (index < 0 || index >= std::ssize(slots)) return nullptr;
  return &ItemFor(network, *item.scope, *slots[static_cast<size_t>(index)], item.parent);
}

// Whether the slot's container is called as a whole here, and not picked from.
bool IsChained(Network& network, const Item& item) {
  if (network.layers().RoleOf(item.slot->owner->object) != Role::kSequential) return false;
  const Item* parent = item.parent;
  if (parent == nullptr) return item.scope == item.slot->owner;
  return ObjectOf(*parent) == item.slot->owner->object &&
         (parent->part == Part::kSlot || parent->body->tree().Is(parent->node, Kind::kCall));
}

Operand Describe(const Item& item, NodeId id) {
  const Body& body = *item.body;
  const Tree& tree = body.tree();
  Operand operand;
  if (tree.Is(id, Kind::kKeyword)) operand.keyword = tree.Name(id).empty() ? "**" : tree.Name(id);
  if (tree.Is(item.node, Kind::kDict)) operand.keyword = *StringLiteral(tree, tree.Previous(id));
  id = ArgumentValue(tree, id);

  const std::vector<NodeId> nested = NestedOperands(body, item.node);
  const auto is_nested = [&](NodeId each) {
    return std::ranges::find(nested, each) != nested.end();
  };
  std::string attributes;
  NodeId base = id;
  for (; !is_nested(base) && tree.Is(base, Kind::kAttribute);
       base = tree.Unwrap(tree.First(base))) {
    attributes.insert(0, "." + std::string(tree.Name(base)));
  }
  if (is_nested(base) || tree.Is(base, Kind::kName) || tree.Is(base, Kind::kParameter)) {
    Item* producer = is_nested(base) ? Find(body, base) : nullptr;
    operand.text =
        (producer != nullptr ? VariableOf(*producer) : std::string(tree.Name(base))) + attributes;
    if (std::ranges::count(attributes, '.') <= 1) operand.form = Operand::Form::kName;
    return operand;
  }
  operand.text = Print(tree, id);
  if (tree.Is(id, Kind::kConstant) || body.code->literals.contains(id)) {
    operand.form = Operand::Form::kLiteral;
  }
  return operand;
}

}  // namespace

std::vector<Edge> InputsOf(Network& network, Item& item) {
  std::vector<Edge> edges;
  if (item.part == Part::kSlot) {
    if (!IsChained(network, item)) return edges;
    if (Item* previous = Neighbour(network, item, -1)) return {{previous, 0, &item, 0}};
    if (item.parent != nullptr) edges = InputsOf(network, *item.parent);
    for (Edge& edge : edges) edge.to = &item;
    return edges;
  }

  const Body& body = *item.body;
  const Tree& tree = body.tree();
  std::vector<NodeId> tops = ExpressionsOf(item);
  if (item.part == Part::kValue) {
    for (const NodeId child : tree.Children(AssignmentOf(tree, item.node))) {
      if (tree[child].field == Field::kTarget) tops.push_back(child);
    }
  }
  for (const NodeId top : tops) {
    for (NodeId id = top; id != kNoNode;) {
      Item* nested = id == item.node ? nullptr : Find(body, id);
      if (nested != nullptr) {
        edges.push_back({nested, 0, &item, ArgumentHolding(item, id)});
      } else {
        for (const NodeId binding : SourcesOf(body, id)) {
          Item* own = Find(body, binding);
          Item* from = own != nullptr ? own : Owner(body, binding);
          // A comprehension's own variable.
          if (from == nullptr || (from == &item && tree.Contains(top, binding) && binding != id)) {
            continue;
          }
          const std::vector<NodeId> targets = TargetsOf(*from);
          const auto target = std::ranges::find(targets, binding);
          edges.push_back({from,
                           target == targets.end() ? 0 : static_cast<int>(target - targets.begin()),
                           &item, ArgumentHolding(item, id)});
        }
      }
      const bool enter = nested == nullptr && tree.First(id) != kNoNode;
      id = enter ? tree.First(id) : tree.SkipSubtree(id, top);
    }
  }
  std::ranges::stable_sort(edges, {},
                           [](const Edge& edge) { return static_cast<unsigned>(edge.argument); });
  return edges;
}

std::vector<Edge> UsersOf(Network& network, Item& item) {
  std::vector<Edge> edges;
  if (item.part == Part::kSlot) {
    if (!IsChained(network, item)) return edges;
    if (Item* next = Neighbour(network, item, 1)) return {{&item, 0, next, 0}};
    if (item.parent != nullptr) edges = UsersOf(network, *item.parent);
    for (Edge& edge : edges) edge.from = &item;
    return edges;
  }
  if (item.part == Part::kElse) return edges;
  if (IsNested(item)) AddUses(edges, item, 0, item.node);
  for (const auto& [binding, target] : BindingsOf(item)) {
    Dataflow& dataflow = item.body->code->dataflow;
    const bool is_attribute = item.body->tree().Is(binding, Kind::kAttribute);
    for (const NodeId read :
         is_attribute ? dataflow.LoadsAfter(binding) : dataflow.UsersOf(binding)) {
      AddUses(edges, item, target, read);
    }
  }
  return edges;
}

std::vector<Operand> Arguments(Network& network, Item& item) {
  if (item.part == Part::kSlot) {
    if (item.parent != nullptr) return Arguments(network, *item.parent);
    return {{.form = Operand::Form::kName, .text = "x"}};
  }
  std::vector<Operand> operands;
  if (TypeOf(network, item) == NodeType::kPython) return operands;
  for (const NodeId argument : ArgumentsOf(item)) operands.push_back(Describe(item, argument));
  return operands;
}

std::vector<Operand> Targets(Network& network, Item& item) {
  if (item.part == Part::kSlot) {
    return item.parent != nullptr ? Targets(network, *item.parent) : Arguments(network, item);
  }
  std::vector<Operand> operands;
  const NodeType type = TypeOf(network, item);
  if (type == NodeType::kPython || type == NodeType::kControlFlow) return operands;
  if (IsNested(item)) return {{.form = Operand::Form::kName, .text = VariableOf(item)}};
  for (const NodeId target : TargetsOf(item)) {
    const std::string dotted = DottedName(item.body->tree(), target);
    const bool is_parameter = item.part == Part::kParameter;
    const bool is_name = is_parameter || (!dotted.empty() && std::ranges::count(dotted, '.') <= 1);
    operands.push_back({.form = is_name ? Operand::Form::kName : Operand::Form::kOther,
                        .text = is_parameter ? std::string(item.body->tree().Name(target))
                                             : Print(item.body->tree(), target)});
  }
  return operands;
}

}  // namespace irtool::network
