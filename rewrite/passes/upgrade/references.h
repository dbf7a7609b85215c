// Where a file imports and mentions the names of MindSpore, PyTorch and NumPy.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/flow/module.h"
#include "ir/support/words.h"

namespace irtool::upgrade {

inline constexpr Words kPackages{"mindspore torch torchvision numpy functorch"};

// A dotted name as code spells it: a variable that an import binds, and attributes of it.
struct Reference {
  std::string dotted;
  // For each part of `dotted`, the node that ends in it. kNoNode for those that only the import
  // has.
  std::vector<NodeId> nodes;
};

// One name of an import statement.
struct Import {
  NodeId alias = kNoNode;
  std::string dotted;
  size_t modules = 0;          // How many of its parts must be modules.
  bool binds_package = false;  // As `import torch.nn` binds `torch`.
  bool is_rebound = false;     // Its variable may hold something else, so its uses are not known.
  std::vector<Reference> uses;
  size_t skipped_uses = 0;

  bool is_used() const { return !uses.empty() || skipped_uses > 0; }
};

// The reference that starts at a read of a variable that holds `dotted`.
Reference ReferenceAt(const Tree& tree, NodeId read, std::string_view dotted);
// Those of the packages, in source order. The uses for which `skips` holds are only counted.
std::vector<Import> FindImports(Module& module, Words packages,
                                const std::function<bool(const Reference&)>& skips = {});

// Up to the end of a part, which counts from 0.
std::string_view UpToPart(std::string_view dotted, size_t part);

}  // namespace irtool::upgrade
