// What the user asked of the passes. The command line and the Python API both fill this in.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "rewrite/finding.h"

namespace irtool {

struct Rule;
struct Substitution;

// An option or argument that makes no sense. The message says what would.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A framework's release. Patch numbers make no difference to any rule.
struct Release {
  int major = 0;
  int minor = 0;

  auto operator<=>(const Release&) const = default;
  std::string ToString() const { return std::to_string(major) + "." + std::to_string(minor); }
};

// For each package, the first release that runs some fixes.
struct Needs {
  std::map<std::string_view, Release> releases;

  void Add(std::string_view package, Release release);
};

// The note and the advice for a fix that `--to` holds back.
std::string TooNew(std::string_view package, Release needed, Release oldest);
std::string Postponed(Release oldest, const std::string& advice);

// Every setter throws UsageError.
class Options {
 public:
  // Each name is a pass or a `pass/rule`.
  void Select(std::string_view name);
  void Skip(std::string_view name);
  void SetLevel(std::string_view name);
  void AllowUnsafe() { unsafe_ = true; }
  // Passes that only report then run by default too.
  void SetChecking() { is_checking_ = true; }
  void SetFrom(std::string_view package, std::string_view release);
  void SetTo(std::string_view package, std::string_view release);
  // Turns on the `retarget` pass, whatever else is selected.
  void SetTarget(std::string_view name);
  // Throws if the options do not go together.
  void Validate() const;

  // The user's own rule, which runs alone unless passes are selected too.
  void SetSubstitution(std::string_view match, std::string_view replacement);

  const Substitution* substitution() const { return substitution_.get(); }
  bool Enables(const Rule& rule) const;
  // "ascend", "rocm", or empty.
  const std::string& target() const { return target_; }
  Level level() const { return level_; }
  bool unsafe() const { return unsafe_; }
  // The release that the code was written for, if the user said.
  std::optional<Release> From(std::string_view package) const;
  // The oldest release that the result must run on, if the user said. NumPy's is 1.26 otherwise.
  std::optional<Release> To(std::string_view package) const;

 private:
  using Releases = std::map<std::string, Release, std::less<>>;

  std::vector<std::string> selected_;
  std::vector<std::string> skipped_;
  Level level_ = Level::kOutdated;
  bool unsafe_ = false;
  bool is_checking_ = false;
  std::string target_;
  Releases from_;
  Releases to_;
  std::shared_ptr<const Substitution> substitution_;
};

// The items of a comma-separated list, without the blanks around them.
std::vector<std::string_view> SplitList(std::string_view list);

}  // namespace irtool
