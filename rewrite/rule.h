// What a rule is, and what it is given to work with.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/editor.h"
#include "ir/values/values.h"
#include "rewrite/batch.h"
#include "rewrite/dating.h"
#include "rewrite/finding.h"
#include "rewrite/importer.h"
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

  bool example_is_file = false;  // It stands at the top, after those imports.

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

// Why a fix is right for every value that can reach it. docs/safety.md explains each kind.
struct Proof {
  enum class By : uint8_t {
    kOrigin,
    kUse,
    kSpelling,
    kIndifference,
    kRequest,  // The user wrote the replacement.
  };
  By by;
  Remark reason;
};

// All or nothing: if `edit` throws EditError, what it did is undone.
struct Fix {
  std::function<void(Editor&)> edit;
  std::optional<Proof> proof;
  bool is_doubted = false;
  Release needs;  // The first release of `package` that runs the result.
  std::string_view package = "mindspore";
  bool is_local = true;  // It changes only the finding's function, and perhaps adds an import.

  Safety safety() const { return proof && !is_doubted ? Safety::kSafe : Safety::kUnsafe; }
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
  void Doubt(Remark reason);
  void Doubt(NodeId where, std::string reason) { Doubt({where, std::move(reason)}); }
};

// One round of the rules over one file.
class RuleContext {
 public:
  RuleContext(Module& module, Analysis& analysis, const Options& options, Batch& batch)
      : module_(module),
        analysis_(analysis),
        options_(options),
        batch_(batch),
        values_(module, analysis) {}

  const Tree& tree() const { return module_.tree(); }
  const Options& options() const { return options_; }
  Module& module() { return module_; }
  Values& values() { return values_; }
  Analysis& analysis() { return analysis_; }
  Project& project() { return analysis_.project; }
  Place PlaceAfter(NodeId import = kNoNode) { return {&project(), &module_, import}; }
  Batch& batch() { return batch_; }
  Memo<const Lookup*>& plain_names() { return batch_.plain_names; }

  // The expressions that depend on a framework's release, once they have been found.
  std::optional<std::set<NodeId>>& release_tests() { return release_tests_; }

  // "line 12", for messages.
  std::string LineOf(NodeId id) const;
  // The node's text in backticks, shortened if it is long.
  std::string Quote(NodeId id) const;

  // A remark on a node of any file. `fallback` stands for it in this one.
  Remark RemarkAt(Ref place, NodeId fallback, std::string text) const;
  // For people: the file that a use is in.
  std::string FileOf(const Use& use) const;
  // A file that may take a top-level name from this one.
  std::optional<std::string> ImporterOf(std::string_view name);

  // Whether other code may take the name that an import binds.
  bool IsExported(NodeId alias);

  void Run(const Rule& rule, NodeId call);
  // Files a proposal that names its rule, if the user asked for that rule and level.
  void Propose(Proposal proposal);
  // A place that may have changed meaning, of which the summary speaks when there is no `--from`.
  void CountSilentChange(const Rule& rule, NodeId node, std::string_view package);
  // Whether the summary has such a place for the package already.
  bool HasSilentChange(std::string_view package) const;
  const Rule* rule() const { return rule_; }
  // For one that is left out, because nothing shows that its receiver is a Tensor.
  void CountUnproven(Proposal proposal) { unproven_.push_back(std::move(proposal)); }

  Datings& datings() { return datings_; }
  std::vector<Proposal>& proposals() { return proposals_; }
  const std::vector<Proposal>& unproven() const { return unproven_; }
  const std::vector<std::pair<Proposal, std::string_view>>& silent() const { return silent_; }

 private:
  Module& module_;
  Analysis& analysis_;
  const Options& options_;
  Batch& batch_;
  Values values_;
  std::optional<std::set<NodeId>> release_tests_;
  const Rule* rule_ = nullptr;
  Datings datings_;
  std::vector<Proposal> proposals_;
  std::vector<Proposal> unproven_;
  std::vector<std::pair<Proposal, std::string_view>> silent_;
};

}  // namespace irtool
