// Runs the passes over files.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ir/project/index.h"
#include "ir/tree/tree.h"
#include "rewrite/dating.h"
#include "rewrite/finding.h"
#include "rewrite/options.h"

namespace irtool {

class Project;
struct Batch;

// The fixes for one package that need a later release than the result must run on.
struct HeldBack {
  int count = 0;
  Release needs;

  void Add(HeldBack more) { *this = {count + more.count, std::max(needs, more.needs)}; }
};

struct Outcome {
  std::optional<std::string> text;  // UTF-8; empty if nothing changed.
  std::vector<Finding> findings;    // In source order.
  int unproven = 0;    // Calls in an old spelling whose receiver may or may not be a Tensor.
  int left_alone = 0;  // C++ names like the old ones that are known not to be torch's to fix.
  std::vector<Note> remarks;  // On the file as a whole, such as an include that was not found.
  std::set<std::string_view> silent;  // Packages with places that only `--from` settles.
  Datings datings;                    // Of the text as it was read.
  Needs needs;
  std::map<std::string_view, HeldBack> held_back;
  std::optional<Note> obstacle;  // What keeps its program from moving whole.
  bool stays = false;            // It has moves that were not made for that.
};

// Edits `tree`. `path` is where its imports are looked for, and may be empty.
// With `within`, only what is inside those nodes is looked at.
Outcome RunPasses(Tree& tree, const std::string& path, const Options& options,
                  const std::vector<NodeId>& within = {});

// For a project that outlives the call, and must then forget the file. A fix is made only if
// `is_chosen` takes its rule and place. Whatever keeps the file from moving must be in the options.
Outcome RunPassesIn(Project& project, Tree& tree, const std::string& path, const Options& options,
                    std::function<bool(const Rule&, Span)> is_chosen);

// For one of many files: its outcome, if that has no edit and depends on no other file. The tree is
// then spent either way.
std::optional<Outcome> RunPassesAlone(Tree& tree, const std::string& path, const Summary& summary,
                                      const Options& options, Batch& batch);

struct Job {
  std::unique_ptr<Tree> tree;
  std::string path;  // Absolute, without links; or empty.
  const Options* options = nullptr;
  Outcome outcome;
  std::exception_ptr error;
};
// That many bytes of source bound the memory that jobs take together.
inline constexpr size_t kMostBytesTogether = size_t{4} << 20;
// For files of one program. A fix in one can prove something new about another, so they take their
// rounds together. Whatever keeps a file with a path from moving must be in its options.
void RunPassesTogether(std::span<Job> jobs, const Index& index, Batch& batch);

// What `--retarget` makes of a file, with the options of Options::ForMovingOnly.
struct MoveTrial {
  std::optional<Note> first_move;
  std::optional<Note> obstacle;  // The first place that would still need CUDA.

  static MoveTrial Of(const Outcome& outcome, const std::string& path);
};

}  // namespace irtool
