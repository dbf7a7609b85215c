// The names, methods and keywords of each package, with the releases that have them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/operators/catalogue/release_set.h"
#include "ir/operators/release.h"

namespace irtool {

// What the catalogue's own release says of a dotted name, and which other releases have it.
struct Lookup {
  enum class Status : uint8_t {
    kFine,     // Or not known to be wrong.
    kRemoved,  // An older release had it.
    kHidden,   // A module, which a function of the same name now hides.
    kUnknown,  // No older release in the tables has it.
  };
  struct Keyword {
    std::string_view name;
    ReleaseSet releases;  // Those that name it as a parameter.
  };

  Status status = Status::kFine;
  size_t part = 0;             // The first that is wrong.
  std::string module;          // Where that part was looked for.
  bool is_listed = false;      // The whole name is known to exist.
  bool is_ambiguous = false;   // A part is a submodule in an import, and something else in code.
  std::string_view signature;  // Its words, separated by commas; empty if it is not known.
  // In order, with "*" before those that only take a keyword, or "**" alone if any will do.
  std::vector<std::string_view> parameters;

  // For each part, the releases that have the name up to there, or are not known to lack it.
  std::vector<ReleaseSet> by_part;
  std::vector<Keyword> keywords;  // Of any release.
  ReleaseSet takes_any;           // Those with `**`, or whose parameters are not known.

  ReleaseSet releases() const { return by_part.back(); }
  // The oldest and the newest release that have the whole name. Nothing if none does.
  std::optional<Release> first() const { return releases().first(); }
  std::optional<Release> last() const { return releases().last(); }
  // Those that have the name, and are not known to refuse the keyword.
  ReleaseSet Taking(std::string_view keyword) const;
  // Null if no release names it as a parameter.
  const Keyword* FindKeyword(std::string_view keyword) const;
  // The weights that a flag such as torchvision's `pretrained` chose. Nothing without that flag.
  std::optional<std::string_view> WeightsFor(std::string_view flag) const;
};

class Catalogue {
 public:
  struct Member {
    std::string_view name;
    ReleaseSet releases;
  };

  // Null for a package that has no table.
  static const Catalogue* Of(std::string_view package, std::optional<Release> of_numpy = {});

  // The first `modules` parts are the path of an import, and the others attributes. The methods of
  // the tensor and layer classes are names too, as in "torch.Tensor.symeig".
  const Lookup& Find(std::string_view dotted, size_t modules = 1) const;
  // The public ones of this release, sorted.
  std::span<const std::string_view> NamesIn(std::string_view module) const;
  // The members of such a class that some release lacks, sorted.
  std::span<const Member> ChangesIn(std::string_view dotted_class) const;
  // All that the table covers.
  ReleaseSet Releases() const;
  // As "torch 2.14".
  std::string Title() const { return Title(release); }
  std::string Title(Release other) const { return std::string(package) + " " + other.ToString(); }
  // When a change came that the table first shows at that release: "in torch 2.0", or where it
  // has a gap "after mindspore 2.0, by 2.7".
  std::string When(Release changed) const;

  std::string_view package;
  Release release;  // What code is checked against.
  std::string_view text;
};

// The one that is spelled most like `name`; empty if none is close.
std::string_view Nearest(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace irtool
