// Runs the passes over one file.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/tree.h"
#include "rewrite/finding.h"
#include "rewrite/options.h"

namespace irtool {

struct Batch;

struct Outcome {
  std::optional<std::string> text;  // UTF-8; empty if nothing changed.
  std::vector<Finding> findings;    // In source order.
  int unproven = 0;    // Calls in an old spelling whose receiver may or may not be a Tensor.
  int left_alone = 0;  // C++ names like the old ones that are known not to be torch's to fix.
  std::vector<Note> remarks;  // On the file as a whole, such as an include that was not found.
  std::set<std::string_view> silent;  // Packages with places that only `--from` settles.
  Needs needs;
};

// Edits `tree`. `path` is where its imports are looked for, and may be empty.
// With `within`, only what is inside those nodes is looked at.
Outcome RunPasses(Tree& tree, const std::string& path, const Options& options,
                  const std::vector<NodeId>& within = {});
// For one of many files.
Outcome RunPasses(Tree& tree, const std::string& path, const Options& options, Batch& batch);

}  // namespace irtool
