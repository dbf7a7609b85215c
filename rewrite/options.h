// What the user asked of the passes. The command line and the Python API both fill this in.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ir/operators/release.h"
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
// For each package, the first release that runs some fixes.
struct Needs {
  std::map<std::string_view, Release> releases;

  void Add(std::string_view package, Release release);
};

// The oldest release of a package that a project's file allows. Zero if that cannot be read.
struct Declaration {
  Release release;
  std::string path;  // Absolute.
};

struct Declarations : std::map<std::string_view, Declaration, std::less<>> {
  // The older one stays.
  void Add(std::string_view package, Declaration declaration);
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
  void AllowUnsafe(bool is_allowed = true) { unsafe_ = is_allowed; }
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

  // Takes from a project's settings what the user did not give.
  void CompleteFrom(const Options& settings);
  void TakeReleasesFrom(const Options& settings);
  void SetDeclarations(Declarations declared) { declared_ = std::move(declared); }
  // What keeps the file's program from moving whole to the target.
  void SetObstacle(Note obstacle) { obstacle_ = std::move(obstacle); }
  // The same releases and target, with no other pass than `retarget`.
  Options ForMovingOnly() const;

  const Substitution* substitution() const { return substitution_.get(); }
  bool has_selection() const { return !selected_.empty(); }
  bool Enables(const Rule& rule) const;
  // "any", "ascend", "rocm", or empty.
  const std::string& target() const { return target_; }
  // Whether a program must move whole or not at all.
  bool MovesWhole() const { return target_ == "ascend" && !unsafe_; }
  const std::optional<Note>& obstacle() const { return obstacle_; }
  Level level() const { return level_.value_or(Level::kOutdated); }
  bool unsafe() const { return unsafe_; }
  // The release that the code was written for, if the user said.
  std::optional<Release> From(std::string_view package) const;
  // The oldest release that the result must run on, if the user or the project says. NumPy's is
  // 1.26 otherwise.
  std::optional<Release> To(std::string_view package) const;
  // The package whose declaration gives that release: this one or its companion. Empty if none
  // does.
  std::string_view DeclaredFor(std::string_view package) const;
  const Declarations& declared() const { return declared_; }

 private:
  using Releases = std::map<std::string, Release, std::less<>>;

  std::optional<Release> OwnLimit(std::string_view package) const;
  std::string_view LimitedBy(std::string_view package) const;

  std::vector<std::string> selected_;
  std::vector<std::string> skipped_;
  std::optional<Level> level_;
  bool unsafe_ = false;
  bool is_checking_ = false;
  std::string target_;
  Releases from_;
  Releases to_;
  Declarations declared_;
  std::optional<Note> obstacle_;
  std::shared_ptr<const Substitution> substitution_;
};

// The items of a comma-separated list, without the blanks around them.
std::vector<std::string_view> SplitList(std::string_view list);

// The release of torch that one of torchvision came with.
Release TorchFor(Release torchvision);

}  // namespace irtool
