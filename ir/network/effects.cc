#include "ir/network/effects.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"

namespace irtool::network {
namespace {

Effect EffectOfCalling(Layers& layers, ObjectId callee, int depth) {
  constexpr int kMaxNesting = 8;
  const Description& description = layers.Describe(callee);
  const Role role = description.role;
  if (role == Role::kNetwork || role == Role::kMethod || description.in_place ||
      depth > kMaxNesting || !library::IsPure(description.name)) {
    return Effect::kAny;
  }
  if (!IsCallableLayer(role)) return Effect::kNone;
  Effect effect = Effect::kLayerCall;
  for (const Slot* slot : layers.InstanceOf(callee).Slots()) {
    if (slot->wrapper != nullptr) return Effect::kAny;
    effect = std::max(effect, EffectOfCalling(layers, slot->object, depth + 1));
  }
  return effect;
}

Effect EffectOfCall(ObjectLookup& lookup, NodeId call) {
  const Tree& tree = lookup.tree();
  if (MayAskToWrite(tree, call, /*takes_flag=*/true)) return Effect::kAny;
  const NodeId callee = Callee(tree, call);
  const std::vector<Referent> referents = lookup.Of(callee).All();
  if (referents.empty()) {
    const bool is_method = tree.Is(callee, Kind::kAttribute) && !lookup.IsSelf(tree.First(callee));
    return is_method &&
                   operators::Member(Framework::kNone, operators::Form::kMethod, tree.Name(callee))
                       .OnlyComputes()
               ? Effect::kNone
               : Effect::kAny;
  }
  Effect effect = Effect::kNone;
  for (const Referent& referent : referents) {
    const bool wrapped = referent.slot != nullptr && referent.slot->wrapper != nullptr;
    effect = std::max(
        effect, wrapped ? Effect::kAny : EffectOfCalling(lookup.layers(), referent.object(), 0));
  }
  return effect;
}

}  // namespace

Effect EffectOf(ObjectLookup& lookup, NodeId id) {
  const Tree& tree = lookup.tree();
  Effect effect = Effect::kNone;
  for (const NodeId inner : tree.Subtree(id)) {
    const Node& node = tree[inner];
    const bool is_plain = !IsStatement(node.kind) || node.kind == Kind::kAssign ||
                          node.kind == Kind::kAnnAssign || node.kind == Kind::kExpr ||
                          node.kind == Kind::kIf || node.kind == Kind::kPass;
    const bool stores = node.variant == Variant::kStore &&
                        (node.kind == Kind::kAttribute || node.kind == Kind::kSubscript);
    if (!is_plain || stores || node.kind == Kind::kNamedExpr || node.kind == Kind::kAwait ||
        node.kind == Kind::kYield || node.kind == Kind::kYieldFrom) {
      return Effect::kAny;
    }
    if (node.kind == Kind::kCall) effect = std::max(effect, EffectOfCall(lookup, inner));
    if (effect == Effect::kAny) break;
  }
  return effect;
}

}  // namespace irtool::network
