// A C++ file, with what all the units that include it have shown of it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/cpp/protocol.h"
#include "ir/cpp/tokens.h"

namespace irtool::cpp {

// Spans count the bytes of `Source::text`. An empty one inserts.
struct Replacement {
  Span span;
  std::string text;
};

// By token. `Use::partner` is a token too.
using UsesByToken = std::map<size_t, std::set<Use>>;

struct File {
  // Throws InputError.
  explicit File(std::string real_path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  // The text with `edits` in it.
  std::string Draft() const;
  // The token that is at this byte of the encoded draft. kNoToken for one that an edit wrote.
  size_t TokenAt(uint32_t draft_offset) const;
  uint32_t MarkSize() const { return static_cast<uint32_t>(source.Encode("").size()); }

  std::string path;
  Source source;
  Tokens tokens;
  std::vector<Replacement> edits;  // In order, and not overlapping.

  bool is_parsed = false;
  bool is_near_torch = false;     // Some unit that includes it speaks of torch.
  std::vector<bool> is_compiled;  // For each token: some unit takes its branch.
  UsesByToken uses;
  std::set<size_t> missing;  // The first token of each include that a unit did not find.
  std::set<std::string, std::less<>> declared;  // By the project, in any of those units.
};

}  // namespace irtool::cpp
