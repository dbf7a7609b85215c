#include "ir/network/lookup.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/interpreter/language.h"
#include "ir/interpreter/paths.h"
#include "ir/network/proxies.h"
#include "ir/operators/library.h"

namespace irtool::network {

using interpreter::Datum;

std::string DottedName(const Tree& tree, NodeId id) {
  if (!tree.Is(BaseOfAttributes(tree, id), Kind::kName)) return {};
  std::string dotted;
  for (id = tree.Unwrap(id); id != kNoNode; id = tree.Unwrap(tree.First(id))) {
    dotted.insert(0, std::string(tree.Name(id)) + (dotted.empty() ? "" : "."));
  }
  return dotted;
}

ObjectLookup ObjectLookup::With(const Context& context, const Assumptions* assumed) {
  ObjectLookup other(layers_, tree_, dataflow_, context, assumed);
  other.code_ = &code();
  return other;
}

Module& ObjectLookup::code() {
  if (code_ == nullptr) code_ = &layers_.objects().machine().Borrow(tree_);
  return *code_;
}

ObjectIds ObjectLookup::Global(const std::string& name) {
  const auto binding = std::ranges::find(context_.bindings, name, &Binding::name);
  if (binding != context_.bindings.end()) return {binding->object};
  return layers_.objects().Global(context_.function, name);
}

ObjectIds ObjectLookup::Named(const std::string& dotted) {
  const size_t dot = dotted.rfind('.');
  if (dot != std::string::npos) {
    const ObjectIds owners = Named(dotted.substr(0, dot));
    return owners.empty() ? owners : layers_.objects().Attribute(owners[0], dotted.substr(dot + 1));
  }
  ObjectIds found = Global(dotted);
  const std::string usual = library::Conventional(dotted, context_.package);
  return found.empty() && !usual.empty() ? layers_.Locate(usual) : found;
}

bool ObjectLookup::IsSelf(NodeId expression) {
  expression = tree_.Unwrap(expression);
  return context_.self != kNoObject && tree_.Is(expression, Kind::kName) &&
         tree_.Name(expression) == context_.self_name;
}

std::string_view ObjectLookup::BuiltinCalled(NodeId call) {
  if (!tree_.Is(call, Kind::kCall) || !tree_.Is(Callee(tree_, call), Kind::kName)) return {};
  const std::string_view name = tree_.Name(Callee(tree_, call));
  if (!library::IsBuiltin(name)) return {};
  const std::vector<Referent> found = Of(Callee(tree_, call)).referents;
  const bool is_builtin =
      found.size() == 1 && layers_.Describe(found[0].found).name.starts_with("builtins.");
  return is_builtin ? name : std::string_view();
}

Referents ObjectLookup::Of(NodeId expression) {
  // No layer is reached through a longer chain of names and calls.
  constexpr int kMaxDepth = 24;
  expression = tree_.Unwrap(expression);
  if (depth_ >= kMaxDepth || expression == kNoNode || tree_.Is(expression, Kind::kConstant))
    return {};
  const interpreter::Scoped deeper(depth_, depth_ + 1);
  if (tree_.Is(expression, Kind::kName))
    return IsSelf(expression) ? Referents::Of({context_.self}) : Variable(expression);

  Proxies proxies(*this, expression);
  return proxies.Run([&](interpreter::Frame& frame) {
    interpreter::Machine& m = layers_.objects().machine();
    if (tree_.Is(expression, Kind::kStarred))
      return proxies.ExportAny(Collect(m, Evaluate(m, frame, tree_.First(expression))).values);
    // Most calls are of layers, whose arguments lead back through the whole function for nothing.
    if (tree_.Is(expression, Kind::kCall)) {
      const Datum callee = Evaluate(m, frame, Callee(tree_, expression));
      if (!proxies.LooksAtArguments(callee)) return proxies.Export(Call(m, callee, {}));
    }
    return proxies.Export(Evaluate(m, frame, expression));
  });
}

Referents ObjectLookup::OwnerOf(NodeId expression) {
  Referents owner = Of(expression);
  return assumed_ != nullptr && owner.empty() ? assumed_->escaped : owner;
}

Referents ObjectLookup::Variable(NodeId read) {
  const Dataflow::Providers providers = dataflow_.ProvidersOf(read);
  const std::string name(tree_.Name(read));
  if (!providers.local) return Referents::Of(Global(name));
  if (revision_ != tree_.revision()) bound_.clear();
  revision_ = tree_.revision();
  Referents value;
  for (const NodeId binding : providers.bindings) {
    // The empty entry ends a cycle through a loop.
    const auto [entry, is_new] = bound_.try_emplace(binding);
    if (is_new) entry->second = Bound(binding);
    value.Join(entry->second);
  }
  return value;
}

Referents ObjectLookup::Bound(NodeId name) {
  if (assumed_ != nullptr && assumed_->parameters.contains(name))
    return assumed_->parameters.at(name);
  NodeId target = name;
  while (tree_[target].field != Field::kTarget && !IsStatement(tree_[target].kind))
    target = tree_.Parent(target);
  if (tree_.Is(tree_.Parent(name), Kind::kAlias)) return Imported(name);
  const NodeId binder = tree_.Parent(target);
  if (tree_[target].field != Field::kTarget || tree_.Is(binder, Kind::kAugAssign)) return {};
  const NodeId iterable = tree_.Child(binder, Field::kIter);
  const NodeId source = iterable != kNoNode ? iterable : tree_.Child(binder, Field::kValue);
  Referents given = Of(source);
  if (given.empty() || (iterable == kNoNode && target == name)) return given;

  Proxies proxies(*this, kNoNode);
  return proxies.Run([&](interpreter::Frame& frame) {
    interpreter::Machine& m = layers_.objects().machine();
    interpreter::Data values{proxies.Import(given)};
    if (iterable != kNoNode) values = Collect(m, values[0]).values;
    for (Datum& value : values) {
      Assign(m, frame, target, value);
      value = frame.variables->table().Get(m.NameOf(frame, name));
    }
    return proxies.ExportAny(values);
  });
}

Referents ObjectLookup::Imported(NodeId name) {
  const NodeId alias = tree_.Parent(name);
  const NodeId statement = tree_.Parent(alias);
  std::string dotted(tree_.Name(tree_[alias].variant == Variant::kRenamed ? alias : name));
  if (tree_.Is(statement, Kind::kImportFrom))
    dotted = std::string(tree_.Name(statement)) + "." + dotted;
  return dotted.starts_with('.') ? Referents() : Referents::Of(layers_.Locate(dotted));
}

}  // namespace irtool::network
