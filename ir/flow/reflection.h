// Code that reaches a name, or changes what a call does, without spelling that out.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "ir/tree/tree.h"

namespace irtool {

// It reaches attributes or variables by their names as text.
struct Reflection {
  NodeId node = kNoNode;
  NodeId owner = kNoNode;                // None for the variables of the file itself.
  std::optional<std::string_view> name;  // None if it is computed.
  NodeId value = kNoNode;                // What it stores, if that shows.
  NodeId result = kNoNode;               // The attribute itself, or a dict of them all.
  bool reads = false;
  bool writes = false;
  bool is_dict = false;        // What is done with it decides whether it writes.
  bool has_any_owner = false;  // A text names that too, or it comes later. `owner` is the call.
  bool runs_text = false;      // As `eval`, `exec` and IPython's magics do.
  std::string_view prefix;     // How a computed name starts, as in `f"layer{i}"`.

  bool MayReach(std::string_view other) const {
    return name ? *name == other : other.starts_with(prefix);
  }
};
// Such as `getattr`, `__dict__` and `add_module`.
std::span<const std::string_view> ReflectiveNames();
// `id` has one of those names.
std::optional<Reflection> ReflectionAt(const Tree& tree, NodeId id);

// It makes a layer run more code than its class has, or other code.
struct LayerHook {
  NodeId layer = kNoNode;     // None for all layers.
  NodeId function = kNoNode;  // None if it does not show, or takes the place of the layer's own.
};
inline constexpr std::string_view kLayerHookNames[] = {"forward",
                                                       "construct",
                                                       "register_forward_hook",
                                                       "register_forward_pre_hook",
                                                       "register_module_forward_hook",
                                                       "register_module_forward_pre_hook"};
std::optional<LayerHook> LayerHookAt(const Tree& tree, NodeId id);

// The `x` of `type(x)` or `x.__class__`, for the node with that name, unless the class is only
// compared or printed. Otherwise kNoNode.
NodeId InstanceWhoseClass(const Tree& tree, NodeId id);

}  // namespace irtool
