// The names and keywords of each package's newest release, and those that it has lost.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/operators/release.h"

namespace irtool {

struct Lookup {
  enum class Status : uint8_t {
    kFine,     // Or not known to be wrong.
    kRemoved,  // An older release had it.
    kHidden,   // A module, which a function of the same name now hides.
    kUnknown,  // No release in the tables has it.
  };
  Status status = Status::kFine;
  size_t part = 0;             // The first that is wrong.
  std::string module;          // Where that part was looked for.
  bool is_listed = false;      // The whole name is known to exist.
  bool is_ambiguous = false;   // A part is a submodule in an import, and something else in code.
  std::string_view signature;  // Its words, separated by commas; empty if it is not known.
  // In order, with "*" before those that only take a keyword, or "**" alone if any will do.
  std::vector<std::string_view> parameters;

  bool HadKeyword(std::string_view keyword) const;
  // The weights that a flag such as torchvision's `pretrained` chose. Nothing without that flag.
  std::optional<std::string_view> WeightsFor(std::string_view flag) const;
};

class Catalogue {
 public:
  // Null for a package that has no table.
  static const Catalogue* Of(std::string_view package, std::optional<Release> of_numpy = {});

  // The first `modules` parts are the path of an import, and the others attributes.
  const Lookup& Find(std::string_view dotted, size_t modules = 1) const;
  std::span<const std::string_view> NamesIn(std::string_view module) const;
  // As "torch 2.14".
  std::string Title() const { return std::string(package) + " " + release.ToString(); }
  std::string_view OldestRelease() const;

  std::string_view package;
  Release release;
  std::string_view text;

 private:
  Lookup Search(std::string_view dotted, size_t modules) const;
};

// The one that is spelled most like `name`; empty if none is close.
std::string_view Nearest(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace irtool
