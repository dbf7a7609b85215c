// The rules for C++ and CUDA. Each looks at one token, and says what it would do if that is
// torch's.
#pragma once

#include "rewrite/cpp/file.h"
#include "rewrite/rule.h"

namespace irtool::cpp {

// Its headers have nearly every new spelling.
inline constexpr Release kTensorApi{1, 5};
// The release that dropped TH and THC, and has the headers that took over.
inline constexpr Release kWithoutThc{1, 11};

struct Proposal {
  std::string_view rule;
  size_t first = 0;  // The token of the old name.
  size_t last = 0;
  Level level = Level::kOutdated;
  std::string message;
  std::string advice;
  std::vector<Replacement> edits;  // None if there is no fix.
  Release needs = kTensorApi;
  std::vector<std::string> notes;
  std::optional<Safety> safety = Safety::kSafe;  // Nothing if the fix is withheld.
  bool is_typed = false;       // Only Clang's types tell whether the name is torch's.
  bool is_distinctive = true;  // Few other libraries have this spelling.
  std::string_view header;     // What the new spelling needs.
  size_t twin = kNoToken;      // The proposal at that token is the other half of the fix.
};

// The tokens from `first` to `last`, and what lies between them.
Replacement Replace(const Tokens& tokens, size_t first, size_t last, std::string text);
// Whether the token follows `.` or `->`.
bool IsMemberName(const Tokens& tokens, size_t token);

// In methods.cc. `TypedNames` are those that Clang is asked about.
std::set<std::string> TypedNames();
std::optional<Proposal> ProposeForMethod(const File& file, size_t token);
// In type_method.cc: `x.type()`.
Proposal ProposeForType(const File& file, size_t token);
// In removed_names.cc.
std::optional<Proposal> ProposeForName(const File& file, size_t token);
// In kernels.cc.
std::optional<Proposal> ProposeForTarget(const File& file, size_t token, std::string_view target);
// In includes.cc.
std::optional<Proposal> ProposeForInclude(const File& file, const Include& include);
// The lines that bring in the headers that these applied proposals need.
std::vector<Replacement> MissingIncludes(const File& file, const std::vector<Proposal>& applied);

}  // namespace irtool::cpp
