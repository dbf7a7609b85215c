#include "ir/flow/module.h"

#include <algorithm>

#include "ir/flow/syntax.h"

namespace irtool {

std::vector<NodeId> Module::ReadsOf(NodeId binding) {
  const Variable* variable = names_.VariableOf(binding);
  if (variable == nullptr) return {};
  const Flow& flow = FlowOf(names_.FrameOfScope(variable->scope));
  if (!flow.TracksBinding(binding)) return variable->reads;
  std::vector<NodeId> reads = flow.ReadsAfter(flow.After(binding), variable);
  std::ranges::copy_if(variable->reads, std::back_inserter(reads),
                       [&](NodeId read) { return !flow.Tracks(read); });
  return reads;
}

const std::vector<NodeId>& Module::CallsNamed(std::string_view name) {
  const auto [entry, is_new] = calls_.try_emplace(tree().symbols().Find(name));
  for (const NodeId id : is_new ? names_.Occurrences(name) : std::span<const NodeId>()) {
    if (const NodeId call = Postfix(tree(), id, Kind::kCall); call != kNoNode)
      entry->second.push_back(call);
  }
  return entry->second;
}

const std::vector<Reflection>& Module::reflections() {
  if (reflections_) return *reflections_;
  reflections_.emplace();
  for (const std::string_view name : ReflectiveNames()) {
    for (const NodeId id : names_.Occurrences(name)) {
      if (const std::optional<Reflection> found = ReflectionAt(tree(), id))
        reflections_->push_back(*found);
    }
  }
  return *reflections_;
}

const std::vector<LayerHook>& Module::layer_hooks() {
  if (layer_hooks_) return *layer_hooks_;
  layer_hooks_.emplace();
  for (const std::string_view name : kLayerHookNames) {
    for (const NodeId id : names_.Occurrences(name)) {
      if (const std::optional<LayerHook> found = LayerHookAt(tree(), id))
        layer_hooks_->push_back(*found);
    }
  }
  return *layer_hooks_;
}

bool Module::Imports(std::string_view package) const {
  const auto is_in_it = [&](NodeId id) {
    const std::string_view name = tree().Name(id);
    return name.starts_with(package) && name.substr(0, name.find('.')) == package;
  };
  for (const NodeId statement : names_.imports()) {
    if (tree().Is(statement, Kind::kImportFrom) && is_in_it(statement)) return true;
    for (const NodeId alias :
         tree().Children(tree().Is(statement, Kind::kImport) ? statement : kNoNode)) {
      if (is_in_it(alias)) return true;
    }
  }
  return false;
}

}  // namespace irtool
