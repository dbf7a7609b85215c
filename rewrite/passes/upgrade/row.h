// One change of a library, as a row of a table. The first row of a rule that fits a site decides.
#pragma once

#include <span>

#include "rewrite/calls/call_template.h"
#include "rewrite/helpers.h"
#include "rewrite/rule.h"

namespace irtool::upgrade {

struct Site;

// A silent change: `old_until` is known to have the old meaning, and `new_from` the new one.
struct Era {
  Release old_until;
  Release new_from;
};

// The oldest releases that fixes were run on. Every fix for MindSpore needs its one.
inline constexpr Release kOldestMindSpore{2, 0};
inline constexpr Release kOldestTorch{1, 0};

struct Row {
  std::string_view rule;
  // The module, with `.*` for its submodules too. For a method: "Tensor" or "Dataset".
  std::string_view home;
  std::string_view names;  // Separated by spaces.
  std::string_view
      signature;          // The old one, as BoundCall takes it; empty if only the name changed.
  std::string_view when;  // A condition on the call.
  // A CallTemplate, or without a signature what replaces the name. `%` is the old name. Empty if
  // there is no fix.
  std::string_view now;
  std::string_view wrap;
  const Helper* helper = nullptr;  // In the place of `now`: the file gets this, and uses it.
  Level level = Level::kBreaks;
  std::string_view why;     // The message, after the name.
  std::string_view advice;  // For when there is no fix.
  std::string_view doubt;   // Why the fix is unsafe.
  Release needs;            // The first release that runs the result.
  Release gone;             // If set, the old form only `breaks` from this release on.
  Era era;                  // If set, the row applies only with a `--from` before the change.
  // For what a table cannot say. False if the row does not apply.
  bool (*refine)(Site&) = nullptr;

  // Of the first row of a rule, for `irtool passes`. The example is the body of a function.
  std::string_view example;
  std::string_view declines;
  Release era_for_example;  // The `--from` that it needs, if `era` does not say.
};

// A row at one place, and what is to be done there. `refine` may change the latter.
struct Site {
  Site(RuleContext& context, const Row& row, std::string dotted, NodeId name, NodeId import);

  const Tree& tree() const { return context.tree(); }
  std::string_view last() const;
  std::string_view package() const;
  // There is then no fix.
  bool Decline(NodeId where, std::string reason);
  void Doubt(std::string reason) { doubts.push_back({name, std::move(reason)}); }

  RuleContext& context;
  const Row& row;
  std::string dotted;
  NodeId name;  // The node that ends in the row's name.
  Place place;
  std::optional<BoundCall> call;

  CallTemplate now;
  Level level;
  Release needs;
  NodeId shown = kNoNode;  // Where the finding is, if not at the name or its call.
  std::string why;
  std::string advice;
  std::optional<Proof> proof;  // A library's name has one; a method has to earn it.
  std::vector<Remark> doubts;
  std::vector<Remark> obstacles;
  std::function<void(Editor&)> edit;   // In the place of `now`'s own. It reaches beyond the call.
  std::function<void(Editor&)> after;  // More to do after `now`'s.
  bool is_covered = false;             // Another site's fix does this one too.
};

// A module that has moved with all its names. Rows whose home is the old one say what else changed.
struct MovedModule {
  std::string_view rule;
  std::string_view old_module;
  std::string_view new_module;
  Level level = Level::kBreaks;
  Release needs;
  std::string_view unchanged;  // If set, the fix is safe only for these names.
};

inline constexpr std::string_view kCVision = "mindspore.dataset.vision.c_transforms";
inline constexpr std::string_view kPyVision = "mindspore.dataset.vision.py_transforms";
inline constexpr std::string_view kPyTransforms = "mindspore.dataset.transforms.py_transforms";
inline constexpr std::string_view kFunctionalTensor = "torchvision.transforms.functional_tensor";

// As `--from` and `--to` name it.
std::string_view PackageOf(const Row& row);

std::span<const Row> MindSporeRows();
std::span<const Row> NumPyRows();
std::span<const Row> LibraryRows();
std::span<const Row> TorchRows();
std::span<const Row> TorchMethodRows();
std::span<const MovedModule> MovedModules();

}  // namespace irtool::upgrade
