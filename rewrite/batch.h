// What the passes keep from one file to the next.
#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "ir/network/graph/graph.h"
#include "ir/support/memo.h"
#include "rewrite/dating.h"

namespace irtool {

class Options;
struct Lookup;
struct Pass;
struct Rule;

// For files that one thread takes in turn, while none is written. It saves work, and changes no
// finding.
struct Batch {
  // What the options turn on.
  struct Selection {
    struct Method {
      const Rule* rule;
      size_t bit_in_sketch;  // Of its name.
    };
    std::vector<Method> methods;
    std::vector<const Pass*> file_passes;
  };
  const Options* options = nullptr;
  std::optional<Selection> selection;
  Memo<const Lookup*> plain_names;  // For `upgrade-apis`.
  // The packages that the summary will ask a `--from` for, so that no more places need be sought.
  std::set<std::string_view> silent;
  Datings datings;  // What the summary will have already, so that no file need repeat it.
  // For `shapes`, by a file's path and the hash of its text.
  std::map<std::pair<std::string, size_t>, std::vector<network::Fault>> shape_faults;

  // Before each file. What depends on the options is kept for as long as they are the same.
  void Use(const Options& next) {
    if (options == &next) return;
    options = &next;
    selection.reset();
    plain_names = {};
    datings.clear();
  }
};

}  // namespace irtool
