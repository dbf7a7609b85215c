// The check that edited code reads no name that is undefined.
#include "ir/network/edit/edits.h"

namespace irtool::network {

void CheckNames(Network& network, Body& body) {
  const Tree& tree = body.tree();
  Objects& objects = network.layers().objects();
  for (const NodeId id : tree.Subtree(body.block())) {
    if (static_cast<size_t>(id) < body.code->parsed && !tree.Is(id, Kind::kName)) continue;
    const std::string name(tree.Name(id));
    const bool is_new = static_cast<size_t>(id) >= body.code->parsed;
    bool undefined = false;
    if (IsRead(tree, id)) {
      const Dataflow::Providers providers = body.code->dataflow.ProvidersOf(id);
      // An old name is at fault only if an edit took its binding, or made a global local.
      undefined = providers.local ? providers.bindings.empty() && providers.maybe_unbound
                                  : (is_new || body.code->dataflow.MayBind(name)) &&
                                        body.lookup().Global(name).empty();
    } else if (tree.Is(id, Kind::kAttribute) && tree[id].variant == Variant::kPlain &&
               objects.IsLive() && body.lookup().IsSelf(tree.First(id))) {
      undefined = !body.instance->added.contains(name) &&
                  objects.Attribute(body.context.self, name).empty();
      for (const NodeId other :
           undefined ? body.code->dataflow.names().Occurrences(name) : std::span<const NodeId>()) {
        undefined &= tree[other].variant != Variant::kStore;
      }
    }
    if (!undefined) continue;

    std::string where = "line " + std::to_string(body.LineOf(id));
    for (const NodeId ancestor : tree.Ancestors(id)) {
      const auto item = body.code->items.find(ancestor);
      if (item == body.code->items.end()) continue;
      where = Label(*item->second);
      break;
    }
    throw EditError("`" + std::string(tree.Is(id, Kind::kName) ? "" : "self.") + name +
                    "` is undefined at " + where);
  }
}

}  // namespace irtool::network
