#include "ir/network/graph/listing.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "ir/flow/syntax.h"
#include "ir/network/callees.h"
#include "ir/network/graph/division.h"
#include "ir/operators/library.h"
#include "ir/python/edit_statement.h"

namespace irtool::network {
namespace {

using Part = Item::Part;

void Extend(Items& items, const Items& more) {
  items.insert(items.end(), more.begin(), more.end());
}

// Makes the items of one level of one function. A new item's `name` holds only its stem.
class Lister {
 public:
  Lister(Network& network, Body& body) : network_(network), body_(body), tree_(body.tree()) {}

  Item& Get(NodeId id, Part part) {
    Code& code = *body_.code;
    Item*& known = part == Part::kElse ? code.else_items[id] : code.items[id];
    if (known != nullptr) return *known;
    Item item{.part = part, .scope = body_.scope, .body = &body_, .node = id};
    if (tree_.Is(id, Kind::kCall)) {
      item.name = FollowCall(network_, item);
      if (item.name.empty()) item.name = VariableStem(tree_, Callee(tree_, id));
    } else {
      const NodeId outer = tree_.WithParentheses(id);
      if (tree_.Is(id, Kind::kAttribute) && tree_[outer].field == Field::kIter) {
        FollowIteration(network_, item);
      }
      item.name = NodeStem(item);
    }
    return *(known = &network_.NewItem(std::move(item)));
  }

  // The item of `id`, after those nested in it: the last operand first.
  void Add(NodeId id, Part part) {
    const size_t begin = items_.size();
    for (std::vector<NodeId> pending{id}; !pending.empty();) {
      const NodeId next = pending.back();
      pending.pop_back();
      items_.push_back(&Get(next, next == id ? part : Part::kValue));
      // Those of a call that is a whole statement are listed with the statement.
      if (next == id && tree_.Is(tree_.Parent(tree_.WithParentheses(id)), Kind::kExpr)) break;
      const std::vector<NodeId> operands = NestedOperands(body_, next);
      pending.insert(pending.end(), operands.rbegin(), operands.rend());
    }
    std::reverse(items_.begin() + static_cast<ptrdiff_t>(begin), items_.end());
  }

  void AddArm(NodeId block) {
    Add(block, Part::kArm);
    AddElse(block);
  }

  void AddElse(NodeId block) {
    if (tree_.Next(block) != kNoNode) items_.push_back(&Get(block, Part::kElse));
  }

  void AddStatement(NodeId statement) {
    if (tree_.Is(statement, Kind::kIf)) return AddArm(tree_.Next(tree_.First(statement)));
    const NodeId value = ComputedValue(body_, statement);
    if (value != kNoNode) return Add(value, Part::kValue);
    Add(statement, Part::kStatement);
    if (IsLoop(tree_[statement].kind)) AddElse(tree_.Child(statement, Field::kBody));
  }

  void AddBlock(NodeId block) {
    for (const NodeId statement : tree_.Children(block)) {
      if (statement != python::Docstring(tree_, block)) AddStatement(statement);
    }
  }

  void AddFunction() {
    bool is_self = body_.context.self != kNoObject && body_.bound;
    Item* keyword_only = nullptr;
    for (const NodeId child : tree_.Children(body_.code->function)) {
      if (!tree_.Is(child, Kind::kParameter) || std::exchange(is_self, false)) continue;
      const bool is_keyword = tree_[child].variant == Variant::kKeywordOnly;
      if (is_keyword && keyword_only != nullptr) {
        body_.code->items[child] = keyword_only;
        continue;
      }
      items_.push_back(&Get(child, Part::kParameter));
      if (is_keyword) keyword_only = items_.back();
    }
    AddBlock(body_.block());
  }

  void AddBlocksOf(const Item& item) {
    if (item.part == Part::kArm) return AddBlock(item.node);
    if (item.part == Part::kElse) {
      const NodeId next = tree_.Next(item.node);
      return tree_.Is(next, Kind::kBlock) ? AddBlock(next) : AddArm(tree_.Next(next));
    }
    if (item.part != Part::kStatement) return;
    for (const NodeId child : tree_.Children(item.node)) {
      const bool is_clause =
          tree_.Is(child, Kind::kExceptHandler) || tree_.Is(child, Kind::kMatchCase);
      if (is_clause || tree_.Is(child, Kind::kBlock))
        AddBlock(is_clause ? tree_.Last(child) : child);
      if (tree_.Is(child, Kind::kBlock) && IsLoop(tree_[item.node].kind)) break;
    }
  }

  // Nested values are numbered from the last statement backwards.
  Items Finish() {
    for (const Item* item : std::views::reverse(items_)) {
      if (item->part == Part::kElse) continue;
      for (const NodeId operand : NestedOperands(body_, item->node)) {
        VariableOf(Get(operand, Part::kValue));
      }
    }
    return std::move(items_);
  }

 private:
  Network& network_;
  Body& body_;
  const Tree& tree_;
  Items items_;
};

Items ListFunction(Network& network, Body& body) {
  const Tree& tree = body.tree();
  if (!std::exchange(body.listed, true)) {
    for (const NodeId id : tree.Subtree(body.code->function)) {
      if (tree.Is(id, Kind::kName) || IsBinding(tree[id])) {
        if (id != body.code->function) body.scope->variable_names.Reserve(tree.Name(id));
      }
    }
  }
  Lister lister(network, body);
  lister.AddFunction();
  return lister.Finish();
}

Item& ListSlot(Network& network, Instance& scope, Slot& slot, Item* parent) {
  Item*& item = scope.slot_items[&slot];
  if (item == nullptr || item->callees[0].found != slot.object) {
    std::string stem(library::LastPart(network.layers().Describe(slot.object).name));
    item = &network.NewItem({.part = Part::kSlot,
                             .scope = &scope,
                             .slot = &slot,
                             .name = stem.empty() ? "layer" : std::move(stem),
                             .callees = {{slot.object}}});
    if (network.layers().RoleOf(slot.object) >= Role::kSequential) {
      item->containers.push_back(&network.layers().InstanceOf(slot.object));
    }
  }
  if (item->parent == nullptr || !IsAlive(*item->parent)) {
    for (const Item* above = parent; above != nullptr; above = above->parent) {
      if (above == item) return *item;
    }
    item->parent = parent;
    item->body = parent != nullptr ? parent->body : network.EntryOf(scope);
  }
  return *item;
}

Items ListChildren(Network& network, Item& item, std::set<Body*>& entered) {
  Items children;
  if (item.part != Part::kSlot) {
    Lister lister(network, *item.body);
    for (const NodeId call : InnerCalls(*item.body, item)) lister.Add(call, Part::kValue);
    lister.AddBlocksOf(item);
    children = lister.Finish();
  }
  for (Body* body : item.bodies) {
    if (body->scope == item.scope && entered.insert(body).second) {
      Extend(children, ListFunction(network, *body));
    }
  }
  std::vector<Slot*> slots = item.slots;
  for (const Instance* container : item.containers) {
    std::ranges::copy(container->slots, std::back_inserter(slots));
  }
  for (Slot* slot : slots) {
    if (slot->erased || !HasChildren(network.layers().RoleOf(slot->object))) continue;
    Item& child = ListSlot(network, *item.scope, *slot, &item);
    if (child.parent == &item || !item.containers.empty()) children.push_back(&child);
  }
  if (Body* wrapper = item.slot != nullptr ? item.slot->wrapper : nullptr) {
    for (Item* inner : ListFunction(network, *wrapper)) {
      if (static_cast<size_t>(inner->node) >= wrapper->code->parsed) children.push_back(inner);
    }
  }
  return children;
}

bool IsNamed(const Item& item) {
  const auto known = item.scope->items.find(item.name);
  return known != item.scope->items.end() && known->second == &item;
}

// Names new items, each before what is inside it. Those that `mindspore.rewrite` lacks come last,
// so that the others are numbered as they are there.
Items Name(Network& network, Items items) {
  std::set<Body*> entered;
  std::deque<Items> later{items};
  for (; !later.empty(); later.pop_front()) {
    for (Items pending(later.front().rbegin(), later.front().rend()); !pending.empty();) {
      Item& item = *pending.back();
      pending.pop_back();
      if (IsNamed(item)) continue;
      item.name = item.scope->node_names.Fresh(item.name);
      item.scope->items[item.name] = &item;
      const Items children = ListChildren(network, item, entered);
      const NodeType type = TypeOf(network, item);
      if (type == NodeType::kControlFlow || type == NodeType::kCellContainer ||
          !item.bodies.empty()) {
        pending.insert(pending.end(), children.rbegin(), children.rend());
      } else if (!children.empty()) {
        later.push_back(children);
      }
    }
  }
  return items;
}

NodeType TypeOfLayer(Role role, bool as_leaf) {
  if (role >= Role::kSequential) return NodeType::kCellContainer;
  return role == Role::kNetwork && !as_leaf ? NodeType::kTree : NodeType::kCallCell;
}

NodeType TypeOfCall(Network& network, const Item& item) {
  const Tree& tree = item.body->tree();
  const Description& callee = network.layers().Describe(ObjectOf(item));
  const bool is_built_operator = callee.role == Role::kClass && item.callees[0].built &&
                                 callee.name.starts_with("mindspore.ops.");
  if (callee.role == Role::kOperator || is_built_operator) return NodeType::kCallPrimitive;
  if (!tree.Is(Callee(tree, item.node), Kind::kAttribute)) return NodeType::kCallFunction;
  if (IsCallableLayer(callee.role)) return TypeOfLayer(callee.role, item.as_leaf || item.outside);
  return NodeType::kCallFunction;
}

}  // namespace

Items TopLevel(Network& network, Body& body) { return Name(network, ListFunction(network, body)); }

Items TopLevel(Network& network, Instance& instance) {
  if (Body* entry = network.EntryOf(instance)) return TopLevel(network, *entry);
  Items items;
  for (Slot* slot : instance.Slots()) items.push_back(&ListSlot(network, instance, *slot, nullptr));
  return Name(network, items);
}

Items ChildrenOf(Network& network, Item& item) {
  std::set<Body*> entered;
  return Name(network, ListChildren(network, item, entered));
}

Items WithChildren(Network& network, const Items& top) {
  Items all = top;
  std::set<Item*> seen(top.begin(), top.end());
  std::set<Body*> entered;
  for (Items pending = top; !pending.empty();) {
    Item& item = *pending.back();
    pending.pop_back();
    Items children = ListChildren(network, item, entered);
    std::erase_if(children, [&](Item* child) { return !seen.insert(child).second; });
    Extend(all, Name(network, children));
    Extend(pending, children);
  }
  return all;
}

Item& ItemFor(Network& network, Instance& scope, Slot& slot, Item* parent) {
  return *Name(network, {&ListSlot(network, scope, slot, parent)})[0];
}

void Register(Network& network, Body& body, NodeId statement) {
  Lister lister(network, body);
  lister.AddStatement(statement);
  const Items items = lister.Finish();
  WithChildren(network, Name(network, items));
}

Item& RegisterAs(Network& network, Body& body, NodeId id, const std::string& name) {
  const Part part = body.tree().Is(id, Kind::kParameter) ? Part::kParameter : Part::kValue;
  Item& item = Lister(network, body).Get(id, part);
  item.name = name;
  item.scope->items[name] = &item;
  return item;
}

void FollowCallsAgain(Network& network) {
  for (size_t i = 0; i < network.bodies().size(); ++i) {
    Body& body = network.bodies()[i];
    for (const auto& [id, item] : body.code->items) {
      const bool is_call = body.tree().Is(id, Kind::kCall);
      if (!IsAlive(*item) || (item->containers.empty() && item->bodies.empty() &&
                              item->slots.empty() && (!is_call || item->callees.empty())))
        continue;
      Item fresh = *item;
      fresh.callees.clear();
      fresh.bodies.clear();
      fresh.containers.clear();
      fresh.slots.clear();
      if (is_call) FollowCall(network, fresh);
      if (!is_call) FollowIteration(network, fresh);
      network.Set(*item, std::move(fresh));
    }
  }
}

const std::string& VariableOf(Item& item) {
  if (item.variable.empty()) {
    item.variable = item.scope->variable_names.Fresh(VariableStem(item.body->tree(), item.node));
    item.body->code->temporaries[item.variable] = &item;
  }
  return item.variable;
}

bool IsAlive(const Item& item) {
  if (item.part == Part::kSlot) {
    const auto current = item.scope->slot_items.find(item.slot);
    return !item.slot->erased && item.callees[0].found == item.slot->object &&
           current != item.scope->slot_items.end() && current->second == &item;
  }
  const Code& code = *item.body->code;
  const Tree& tree = *code.tree;
  if (item.part == Part::kElse) {
    const auto current = code.else_items.find(item.node);
    return current != code.else_items.end() && current->second == &item &&
           tree.IsAttached(item.node) && tree.Next(item.node) != kNoNode;
  }
  const auto current = code.items.find(item.node);
  if (current == code.items.end() || current->second != &item || !tree.IsAttached(item.node)) {
    return false;
  }
  if (item.part == Part::kArm) return tree[item.node].field == Field::kBody;
  return item.part != Part::kStatement || ComputedValue(*item.body, item.node) == kNoNode;
}

ObjectId ObjectOf(const Item& item) {
  return item.callees.size() == 1 ? item.callees[0].object() : kNoObject;
}

NodeType TypeOf(Network& network, const Item& item) {
  if (item.part == Part::kSlot) {
    return TypeOfLayer(network.layers().RoleOf(ObjectOf(item)), item.as_leaf);
  }
  if (item.part == Part::kArm || item.part == Part::kElse) return NodeType::kControlFlow;
  switch (item.body->tree()[item.node].kind) {
    case Kind::kParameter:
      return NodeStem(item).starts_with("input_") ? NodeType::kInput : NodeType::kPython;
    case Kind::kReturn:
      return NodeType::kOutput;
    case Kind::kFor:
    case Kind::kWhile:
      return NodeType::kControlFlow;
    case Kind::kCall:
      return TypeOfCall(network, item);
    case Kind::kBinOp:
    case Kind::kUnaryOp:
    case Kind::kBoolOp:
    case Kind::kCompare:
      return NodeType::kMathOps;
    default: {
      if (!item.containers.empty()) return NodeType::kCellContainer;
      // What the view does not look into is named after its kind of statement.
      const char first = NodeStem(item)[0];
      return first >= 'a' ? NodeType::kCallMethod : NodeType::kPython;
    }
  }
}

std::string Label(const Item& item) {
  const Item* located = &item;
  while (located->part == Part::kSlot && located->parent != nullptr) located = located->parent;
  std::string label = "`" + item.name + "`";
  const Body* body = located->body;
  if (body == nullptr || body->path.empty()) return label;
  const bool has_node =
      located->node != kNoNode && static_cast<size_t>(located->node) < body->tree().size();
  return label + " (" + std::filesystem::path(body->path).filename().string() + ", line " +
         std::to_string(has_node ? body->LineOf(located->node) : body->line) + ")";
}

}  // namespace irtool::network
