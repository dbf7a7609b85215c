#include "ir/network/edit/function_text.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/detours.h"
#include "ir/network/graph/listing.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

NodeId NodeAt(const Tree& tree, Span span, bool is_statement) {
  for (const NodeId id : tree.Subtree(tree.root())) {
    if (tree[id].origin.begin == span.begin && tree[id].origin.end == span.end &&
        IsStatement(tree[id].kind) == is_statement && !tree.Is(id, Kind::kBlock))
      return id;
  }
  throw EditError(std::string("that is no ") + (is_statement ? "statement" : "expression") +
                  " of this function");
}

std::vector<uint32_t> Beginnings(const Tree& tree, const std::vector<NodeId>& nodes) {
  std::vector<uint32_t> offsets;
  offsets.reserve(nodes.size());
  for (const NodeId id : nodes) offsets.push_back(tree[id].origin.begin);
  return offsets;
}

// An arm that is left empty goes too, if it is the last.
void Remove(Editor& editor, NodeId statement) {
  const Tree& tree = editor.tree();
  const NodeId block = tree.Parent(statement);
  if (tree.First(block) == tree.Last(block) && tree[block].field == Field::kElse &&
      tree.Is(tree.Parent(block), Kind::kIf)) {
    return python::RemoveClausesAfter(editor, tree.Previous(block));
  }
  python::RemoveStatement(editor, statement);
}

// Returns the first of the new statements.
NodeId Substitute(Editor& editor, NodeId old, const std::vector<std::string>& texts) {
  const NodeId block = editor.tree().Parent(old);
  for (size_t i = texts.size() - 1; i > 0; --i)
    python::InsertStatement(editor, block, old, python::ParseStatement(editor, texts[i]));
  const NodeId first = python::ParseStatement(editor, texts[0]);
  if (texts[0].find('\n') == std::string::npos) {
    python::ReplaceStatement(editor, old, first);
  } else {  // Inserting indents all of its lines.
    python::InsertBefore(editor, old, first);
    python::RemoveStatement(editor, old);
  }
  return first;
}

}  // namespace

void Reload(Network& network, Body& body, const std::string& text) {
  Items old = WithChildren(network, TopLevel(network, body));
  std::erase_if(old,
                [&](const Item* item) { return item->body != &body || item->slot != nullptr; });
  const auto key = [](const Item& item) {
    const Tree& tree = item.body->tree();
    const NodeId named = tree.Is(item.node, Kind::kCall) ? tree.First(item.node) : item.node;
    return std::tuple(item.part, tree[item.node].kind, std::string(tree.Name(named)));
  };
  std::map<decltype(key(*old[0])), std::deque<Item*>> waiting;
  for (Item* item : old) waiting[key(*item)].push_back(item);

  network.Set(body.code, std::make_shared<Code>(network.layers(), body.context, text));
  network.Set(body.listed, false);
  body.touched = true;
  for (Item* item : old) network.Set(item->node, kNoNode);
  for (Item* made : WithChildren(network, TopLevel(network, body))) {
    if (made->body != &body || made->slot != nullptr) continue;
    std::deque<Item*>& same = waiting[key(*made)];
    if (same.empty()) continue;
    Item& kept = *same.front();
    same.pop_front();
    Item merged = *made;
    merged.id = kept.id;
    merged.name = kept.name;
    network.Set(kept, std::move(merged));
    Code& code = *body.code;
    (kept.part == Item::Part::kElse ? code.else_items[kept.node] : code.items[kept.node]) = &kept;
    if (!kept.variable.empty()) code.temporaries[kept.variable] = &kept;
  }
}

FunctionText::FunctionText(Network& network, Body& body)
    : network_(&network),
      body_(&body),
      lines_(body.touched ? body.Text() : body.original),
      code_(std::make_shared<Code>(network.layers(), body.context, lines_)) {}

int FunctionText::LineOf(uint32_t offset) const {
  return body_->line + code_->tree->source().LineOf(offset) - (code_->has_header ? 2 : 1);
}

std::vector<uint32_t> FunctionText::Providers(Span name) {
  const NodeId id = NodeAt(*code_->tree, name, false);
  if (!IsRead(*code_->tree, id)) return {};
  return Beginnings(*code_->tree, code_->dataflow.ProvidersOf(id).bindings);
}

std::vector<uint32_t> FunctionText::Users(uint32_t binding) {
  const Tree& tree = *code_->tree;
  for (const NodeId id : tree.Subtree(code_->function)) {
    if (tree[id].origin.begin == binding && IsBinding(tree[id]))
      return Beginnings(tree, code_->dataflow.UsersOf(id));
  }
  throw EditError("that binds no variable of this function");
}

ObjectId FunctionText::ObjectAt(Span expression) {
  const std::vector<Referent> found =
      code_->lookup.Of(NodeAt(*code_->tree, expression, false)).referents;
  const bool is_one = found.size() == 1 && !found[0].built &&
                      (found[0].slot == nullptr || found[0].slot->wrapper == nullptr);
  return is_one ? found[0].object() : kNoObject;
}

Body* FunctionText::Called(Span call) {
  const Tree& tree = *code_->tree;
  const NodeId callee = Callee(tree, NodeAt(tree, call, false));
  if (callee == kNoNode) return nullptr;
  const ObjectId object = ObjectAt(tree[callee].origin);
  Layers& layers = network_->layers();
  const Description& description = layers.Describe(object);
  Body* called = nullptr;
  if (description.role == Role::kNetwork && layers.objects().Hooks(object).empty()) {
    called = network_->EntryOf(layers.InstanceOf(object));
  } else if (description.role == Role::kMethod &&
             IsCallableLayer(layers.RoleOf(description.self))) {
    called =
        network_->BodyOf(layers.InstanceOf(description.self), description.function, true, true);
  } else if (description.role == Role::kFunction) {
    called = network_->BodyOf(*body_->instance, object, false, false);
  }
  return called != nullptr && DetourAround(*network_, *called).empty() ? called : nullptr;
}

bool FunctionText::IsPure(Span expression) {
  return EffectOf(code_->lookup, NodeAt(*code_->tree, expression, false)) == Effect::kNone;
}

void FunctionText::Replace(const std::vector<Change>& changes) {
  if (lines_ != body_->Text()) throw EditError("the function has been edited since it was read");
  Code copy(network_->layers(), body_->context, lines_);
  const Tree& tree = *copy.tree;
  std::vector<NodeId> statements;
  statements.reserve(changes.size());
  for (const Change& change : changes) statements.push_back(NodeAt(tree, change.statement, true));
  std::string gone;
  NodeId last = kNoNode;
  for (size_t i = 0; i < changes.size(); ++i) {
    if (IsCompound(tree[statements[i]].kind))
      throw EditError("only simple statements can be replaced");
    copy.editor.Open(statements[i]);
    gone += Print(tree, statements[i]);
    const std::vector<std::string>& texts = changes[i].statements;
    if (texts.empty()) {
      Remove(copy.editor, statements[i]);
      continue;
    }
    last = Substitute(copy.editor, statements[i], texts);
    python::KeepComments(copy.editor, last, std::exchange(gone, {}));
  }
  if (last != kNoNode) python::KeepComments(copy.editor, last, gone);
  std::string text = python::PrintVerified(tree);
  if (copy.has_header) text.erase(0, SkipLineBreak(text, text.find_first_of("\r\n")));
  Reload(*network_, *body_, text);
  network_->Edit(*body_);  // So that the edit is checked like any other.
}

}  // namespace irtool::network
