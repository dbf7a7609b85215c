// The results of a run, as JSON for scripts and as text for people.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "rewrite/driver.h"

namespace irtool {

struct FileReport {
  std::string path;
  Outcome outcome;  // Without its text.
  bool changed = false;
  std::optional<InputError> error;
  const Options* options = nullptr;  // Those that it got, if the summary is to explain them.
};

// Schema 1.
std::string JsonReport(std::span<const FileReport> files);
std::string SarifReport(std::span<const FileReport> files, std::string_view version);
std::string GitHubReport(std::span<const FileReport> files);
std::string EscapedForUri(std::string_view path);

// Nearly every MindSpore script has harmless findings about `set_context`. In a run over several
// files, the text only counts them, unless the user names passes.
bool IsFolded(const Finding& finding, const Options& options, size_t files);

class TextReport {
 public:
  explicit TextReport(bool color) : color_(color) {}

  std::string Of(const std::string& path, const Finding& finding) const;
  std::string Of(const std::string& path, const InputError& error) const;
  std::string Of(const std::string& path, const Note& remark) const;
  // `verb` is what happened to the changed files, such as "changed"; empty if none could change.
  std::string Summary(std::span<const FileReport> files, std::string_view verb) const;

 private:
  std::string Paint(std::string_view code, std::string_view text) const;
  std::string Show(const Excerpt& excerpt) const;

  bool color_;
};

}  // namespace irtool
