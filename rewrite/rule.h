// What a rule is, and what it is given to work with.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/editor.h"
#include "ir/values/values.h"
#include "rewrite/batch.h"
#include "rewrite/finding.h"
#include "rewrite/options.h"

namespace irtool {

class RuleContext;

struct Rule {
  std::string_view pass;
  std::string_view name;
  // The rule is shown every call of a method with this name.
  std::string_view method;
  std::function<void(RuleContext& context, NodeId call)> check;

  // For `irtool passes`. The example is the body of a `construct`; its result is shown by running
  // the rule.
  std::string_view summary;
  std::string_view example;
  std::string_view declines;
  // A rule for C++ is run by cpp/driver.cc. Its result is written out, as showing it needs no
  // Clang.
  struct CppExample {
    Level level;
    std::string_view result;  // Empty if there is no fix.
  };
  std::optional<CppExample> cpp;
  // A rule of a pass that looks at whole files. Its example is the body of a plain function that
  // has this package's usual imports, and was written for that release if one is given.
  std::string_view package;
  Release example_from;
  std::string_view example_target;  // For `--retarget`.

  // Whether `selector` is this rule's pass or its `pass/rule`. `-` and `_` are alike.
  bool IsCoveredBy(std::string_view selector) const;
  std::string FullName() const { return std::string(pass).append("/").append(name); }
};

// Something to say about a node.
struct Remark {
  NodeId node = kNoNode;
  std::string text;
  std::string path;   // Of another file that it is about.
  Position position;  // In the place of `node`.
};

// All or nothing: if `edit` throws EditError, what it did is undone.
struct Fix {
  std::function<void(Editor&)> edit;
  Safety safety = Safety::kSafe;
  Release needs;  // The first release of `package` that runs the result.
  std::string_view package = "mindspore";
  bool is_local = true;  // It changes only the finding's function, and perhaps adds an import.
};

// A finding as a rule makes it. The tree does not change until every rule has seen it.
struct Proposal {
  const Rule* rule = nullptr;
  NodeId node = kNoNode;
  Level level = Level::kOutdated;
  std::string message;
  std::string advice;
  std::vector<Remark> notes;
  std::optional<Fix> fix;

  // Makes the fix unsafe, and says why.
  void Doubt(NodeId where, std::string reason);
};

// One round of the rules over one file. Analyses start when a rule first needs them.
class RuleContext {
 public:
  RuleContext(const Tree& tree, const std::string& path, const Options& options, Batch& batch)
      : tree_(tree), path_(path), options_(options), batch_(batch) {}

  const Tree& tree() const { return tree_; }
  const Options& options() const { return options_; }
  Module& module();
  Values& values();
  Project& project() { return batch_.project; }
  Neighbours& neighbours() { return batch_.neighbours; }
  Memo<const Lookup*>& plain_names() { return batch_.plain_names; }

  // Whether a branch tests a framework's release, once that has been worked out.
  std::map<NodeId, bool>& release_tests() { return release_tests_; }

  // "line 12", for messages.
  std::string LineOf(NodeId id) const;
  // The node's text in backticks, shortened if it is long.
  std::string Quote(NodeId id) const;

  void Run(const Rule& rule, NodeId call);
  // Files a proposal that names its rule, if the user asked for that rule and level.
  void Propose(Proposal proposal);
  // A place that may have changed meaning, of which the summary speaks when there is no `--from`.
  void CountSilentChange(const Rule& rule, NodeId node, std::string_view package);
  // Whether the summary has such a place for the package already.
  bool HasSilentChange(std::string_view package) const;
  // Files a proposal that holds only if `receiver` is a MindSpore Tensor, as far as the evidence
  // for that allows. `distinctive` says that NumPy and the like have no such call.
  void ProposeForTensor(NodeId receiver, bool distinctive, Proposal proposal);

  std::vector<Proposal>& proposals() { return proposals_; }
  // Those left out because nothing shows that their receiver is a Tensor.
  const std::vector<Proposal>& unproven() const { return unproven_; }
  const std::vector<std::pair<Proposal, std::string_view>>& silent() const { return silent_; }

 private:
  const Tree& tree_;
  const std::string& path_;
  const Options& options_;
  Batch& batch_;
  std::unique_ptr<Module> module_;
  std::unique_ptr<Values> values_;
  std::map<NodeId, bool> release_tests_;
  const Rule* rule_ = nullptr;
  std::vector<Proposal> proposals_;
  std::vector<Proposal> unproven_;
  std::vector<std::pair<Proposal, std::string_view>> silent_;
};

}  // namespace irtool
