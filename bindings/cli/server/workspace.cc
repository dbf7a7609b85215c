#include "bindings/cli/server/workspace.h"

#include <algorithm>

#include "ir/python/parser.h"
#include "rewrite/passes/passes.h"

namespace irtool::server {
namespace {

bool NoFix(const Rule& /*rule*/, Span /*span*/) { return false; }

std::filesystem::file_time_type TimeOf(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::last_write_time(path, ignored);
}

}  // namespace

Workspace::Workspace(Options given, std::string python, std::string users_python)
    : given_(std::move(given)), python_(std::move(python)), users_python_(std::move(users_python)) {
  given_.SetChecking();
}

void Workspace::Update(Document& document) {
  const std::string& path = document.path();
  std::unique_ptr<Tree> tree;
  try {
    tree = python::Parse(document.source());
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the last answers stay.
  }
  document.parses = tree != nullptr;
  if (tree == nullptr || path.empty()) return;
  last_parsed_[path] = document.source();
  if (index_ == nullptr) return;
  project_->Forget(path);
  if (index_->Replace(path, Summary::Of(*tree))) return;
  for (const Index::File& file : index_->files()) known_.push_back({file.path, file.summary});
  project_.reset();
  index_.reset();
}

void Workspace::Reset() {
  project_.reset();
  index_.reset();
  settings_.reset();
  known_.clear();
  times_.clear();
  std::erase_if(last_parsed_, [&](const auto& entry) {
    return std::ranges::none_of(
        documents, [&](const auto& open) { return open.second.path() == entry.first; });
  });
}

bool Workspace::ResetIfStale() {
  const bool is_stale = std::ranges::any_of(
      times_, [](const auto& each) { return TimeOf(each.first) != each.second; });
  if (is_stale) Reset();
  return is_stale;
}

Source Workspace::Read(const std::string& path) const {
  const auto open = last_parsed_.find(path);
  return open != last_parsed_.end() ? open->second : ReadSource(path);
}

void Workspace::MakeIndex() {
  std::erase_if(known_, [&](const Index::File& file) { return last_parsed_.contains(file.path); });
  std::vector<std::string> folders;
  for (const auto& [path, source] : last_parsed_) {
    folders.push_back(FolderOf(path));
    known_.push_back({path, Summary::Of(*python::Parse(source))});
  }
  index_ = std::make_unique<Index>(folders, std::exchange(known_, {}));
  project_ = std::make_unique<Project>(index_.get());
  project_->read = [this](const std::string& path) { return Read(path); };
  for (const Index::File& file : index_->files()) {
    if (!last_parsed_.contains(file.path)) times_.try_emplace(file.path, TimeOf(file.path));
    times_.try_emplace(FolderOf(file.path), TimeOf(FolderOf(file.path)));
  }
}

Options Workspace::OptionsFor(const Document& document) {
  if (settings_ == nullptr) settings_ = std::make_unique<Settings>(given_, python_);
  Options options = settings_->For(document.path().empty() ? AbsolutePath("-") : document.path());
  for (const auto& [package, declaration] : options.declared())
    times_.try_emplace(declaration.path, TimeOf(declaration.path));
  if (options.MovesWhole()) options.SetObstacle({{1, 1}, "only `irtool rewrite` moves it whole"});
  return options;
}

Outcome Workspace::Run(const Document& document, const Options& options,
                       std::function<bool(const Rule&, Span)> is_chosen, const GivesUp& gives_up) {
  const std::string& path = document.path();
  if (!path.empty() && settings_->Excludes(path)) return {};
  if (index_ == nullptr) MakeIndex();
  const auto tree = python::Parse(document.source());
  project_->gives_up = gives_up;
  try {
    Outcome outcome = RunPassesIn(*project_, *tree, path, options, std::move(is_chosen));
    project_->Forget(path);
    return outcome;
  } catch (const Interrupted&) {
    project_->Forget(path);
    throw;
  } catch (...) {
    Reset();
    throw;
  }
}

std::vector<Finding> Workspace::Check(const Document& document, const GivesUp& gives_up) {
  Options options = OptionsFor(document);
  options.Skip("shapes");
  return Run(document, options, NoFix, gives_up).findings;
}

std::vector<Finding> Workspace::CheckShapes(const Document& document) {
  if (!OptionsFor(document).Enables(RuleNamed("shapes", "mismatch"))) return {};
  Options options;
  options.Select("shapes");
  return Run(document, options, NoFix).findings;
}

viz::Hints Workspace::HintsFor(const Document& document) {
  const std::string own = document.path().empty() ? "/-" : document.path();
  const auto read = [&](const std::string& path) {
    return path == own ? document.source() : Read(path);
  };
  return viz::HintsFor(own, read, {users_python_, python_});
}

std::optional<std::string> Workspace::Fix(const Document& document, const Finding* finding) {
  Options options = OptionsFor(document);
  options.Skip("shapes");
  // Whatever the settings say: editors make "all" fixes on saving, unseen.
  options.AllowUnsafe(finding != nullptr && finding->fix == Safety::kUnsafe);
  if (finding == nullptr) return Run(document, options, nullptr).text;
  const auto is_chosen = [&](const Rule& rule, Span span) {
    return rule.pass == finding->pass && rule.name == finding->rule &&
           span.begin == finding->span.begin && span.end == finding->span.end;
  };
  return Run(document, options, is_chosen).text;
}

}  // namespace irtool::server
