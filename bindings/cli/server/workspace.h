// The open documents and the projects around them, which stay in memory between keystrokes.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "bindings/cli/server/document.h"
#include "ir/project/project.h"
#include "rewrite/driver.h"
#include "rewrite/settings/settings.h"

namespace irtool::server {

class Workspace {
 public:
  using GivesUp = decltype(Project::gives_up);
  struct Interrupted {};  // A GivesUp may throw this, to end the whole check at once.

  // `python` reads the settings, and `users_python` has the packages that models import.
  Workspace(Options given, std::string python, std::string users_python);

  std::map<std::string, Document> documents;  // By URI.

  // After a document was opened or changed, and before any question.
  void Update(Document& document);
  // For a document that was closed, or a file that changed. All is read again when it is needed.
  void Reset();
  // Does so if a file or folder of the projects has changed on disk, and says whether one had.
  bool ResetIfStale();

  // These need a document that parses. Shapes take longer than all the other passes together.
  std::vector<Finding> Check(const Document& document, const GivesUp& gives_up);
  std::vector<Finding> CheckShapes(const Document& document);
  viz::Hints HintsFor(const Document& document);
  // The text with that finding's fix, or without one with all the safe fixes.
  std::optional<std::string> Fix(const Document& document, const Finding* finding);

 private:
  Source Read(const std::string& path) const;
  Options OptionsFor(const Document& document);
  void MakeIndex();
  Outcome Run(const Document& document, const Options& options,
              std::function<bool(const Rule&, Span)> is_chosen, const GivesUp& gives_up = nullptr);

  Options given_;
  std::string python_;
  std::string users_python_;
  std::unique_ptr<Settings> settings_;
  std::map<std::string, Source> last_parsed_;  // By path. Other files see this of a document.
  std::vector<Index::File> known_;             // What the next index need not read.
  std::unique_ptr<Index> index_;
  std::unique_ptr<Project> project_;
  std::map<std::string, std::filesystem::file_time_type> times_;
};

}  // namespace irtool::server
