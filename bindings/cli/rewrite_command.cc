#include "bindings/cli/rewrite_command.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <map>
#include <utility>

#include "bindings/cli/console.h"
#include "bindings/cli/inputs.h"
#include "bindings/cli/program.h"
#include "ir/cpp/helper.h"
#include "ir/python/parser.h"
#include "ir/support/file.h"
#include "ir/support/parallel.h"
#include "ir/support/text.h"
#include "rewrite/batch.h"
#include "rewrite/cpp/driver.h"
#include "rewrite/files/writer.h"
#include "rewrite/passes/retarget/programs.h"
#include "rewrite/report/diff.h"
#include "rewrite/report/report.h"
#include "rewrite/settings/settings.h"

namespace irtool::cli {
namespace {

using ByLevel = std::array<std::string, 3>;

// A file's bytes before and after, or their diff. Kept only where they will be printed or written.
struct Contents {
  std::string before;
  std::string after;
  std::string diff;
  std::optional<ByLevel> findings;  // As text, if that was made along with the diff.
};

void Unapply(FileReport& report) {
  report.changed = false;
  for (Finding& finding : report.outcome.findings) finding.applied = false;
}

// One bad file never stops the others, not even through a bug.
template <typename Work>
void Guarded(FileReport& report, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    report.error = error;
  } catch (const std::bad_alloc&) {
    report.error = InputError("out of memory");
  } catch (const std::exception& error) {
    report.error =
        InputError(std::string("a bug in irtool, so the file is left as it is: ") + error.what());
  }
  Unapply(report);
}

std::vector<std::string> FoldersOf(const std::vector<std::string>& paths) {
  std::vector<std::string> folders;
  for (const std::string& path : paths) {
    std::error_code ignored;
    const std::string real = RealPath(path);
    folders.push_back(std::filesystem::is_directory(real, ignored) ? real : FolderOf(real));
  }
  return folders;
}

class Run {
 public:
  Run(const Arguments& arguments, const std::string& python)
      : arguments_(arguments),
        python_(python),
        settings_(arguments.options, python, &listings_),
        inputs_(WantedInputs(arguments.operands, &listings_)),
        reports_(inputs_.size()),
        contents_(inputs_.size()),
        is_check_(arguments.command == Command::kCheck),
        is_filter_(arguments.operands[0] == "-"),
        prints_edits_(!is_check_ && arguments.format == "text" && !arguments.write &&
                      !arguments.check && !arguments.output) {
    if (arguments.output && inputs_.size() != 1) {
      throw UsageError("-o takes one input file, and there are " + std::to_string(inputs_.size()));
    }
    for (size_t i = 0; i < inputs_.size(); ++i)
      reports_[i].options = &settings_.For(inputs_[i].real_path);
    if (!ignores_.failure().empty()) DoWithoutGit();
  }

  int Execute() {
    // Nothing is written until every file is analysed, so each sees its imports as they were.
    if (arguments_.options.MovesWhole()) HoldPrograms();
    AnalysePython();
    AnalyseCpp();
    if (arguments_.output && !reports_[0].error) Guarded(reports_[0], [&] { WriteOutput(); });
    if (arguments_.write) WriteInPlace();
    Print();
    if (std::ranges::any_of(reports_,
                            [](const FileReport& file) { return file.error.has_value(); }))
      return kTrouble;
    const bool objects = std::ranges::any_of(reports_, [&](const FileReport& file) {
      return is_check_ ? !file.outcome.findings.empty() : arguments_.check && file.changed;
    });
    return objects ? kFindings : kDone;
  }

 private:
  // `--exclude` takes the place of the projects' own.
  std::vector<Input> WantedInputs(const std::vector<std::string>& paths, Listings* listings) {
    std::vector<Input> inputs =
        FindInputs(paths, {arguments_.excludes, arguments_.Has("cpp"),
                           arguments_.Has("no-gitignore") ? nullptr : &ignores_, listings});
    std::vector<std::string> real_paths(inputs.size());
    std::ranges::transform(inputs, real_paths.begin(), &Input::real_path);
    settings_.Read(real_paths);
    std::erase_if(inputs, [&](const Input& input) {
      return arguments_.excludes.empty() && input.path != "-" &&
             settings_.Excludes(input.real_path);
    });
    return inputs;
  }

  void DoWithoutGit() const {
    const std::string problem =
        "git does not say which files it ignores (" + ignores_.failure() + ")";
    if (arguments_.write) throw InputError(problem + "; --no-gitignore edits them all");
    PrintMessage("irtool: note: " + Printable(problem) + ", so they are all taken\n");
  }

  void HoldPrograms() {
    std::vector<retarget::Mover> movers;
    std::vector<FileReport*> reports;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const Input& input = inputs_[i];
      if (input.path == "-" || !input.problem.empty() || cpp::IsCppFile(input.path)) continue;
      movers.push_back({input.real_path, reports_[i].options});
      reports.push_back(&reports_[i]);
    }
    const auto obstacles = FindObstacles(movers, retarget::Others::kStay);
    for (size_t i = 0; i < movers.size(); ++i) {
      if (!obstacles[i] || !movers[i].options->MovesWhole()) continue;
      Options& held = held_options_.emplace_back(*movers[i].options);
      held.SetObstacle(*obstacles[i]);
      reports[i]->options = &held;
    }
  }

  // Every file is summarised, and most are settled by themselves. The others wait for the index.
  void AnalysePython() {
    Progress progress(inputs_.size());
    std::vector<Index::File> files(inputs_.size());
    std::vector<std::optional<Source>> waiting(inputs_.size());
    const auto first_look = [&](size_t next, size_t end, bool is_callers_thread, Batch& batch) {
      while (next < end) {
        for (std::optional<Source>& source : ReadAhead(next, end)) {
          const size_t i = next++;
          if (is_callers_thread) progress.Show(i);
          if (source)
            Guarded(reports_[i],
                    [&] { waiting[i] = AnalyseAlone(i, std::move(*source), files[i], batch); });
        }
      }
    };
    InParallel<Batch>(inputs_.size(), arguments_.jobs, first_look);
    if (std::ranges::none_of(waiting, [](const auto& source) { return source.has_value(); }))
      return;

    std::erase_if(files, [](const Index::File& file) { return file.path.empty(); });
    const Index index(is_filter_ ? std::vector<std::string>() : FoldersOf(arguments_.operands),
                      std::move(files), arguments_.jobs, &listings_);
    const std::vector<std::vector<size_t>> groups = GroupByProgram(index, waiting);
    InParallel<Batch>(groups.size(), arguments_.jobs,
                      [&](size_t next, size_t end, bool, Batch& batch) {
                        for (; next < end; ++next)
                          AnalyseTogether(groups[next], waiting, index, batch);
                      });
  }

  // The source, if the file has to wait.
  std::optional<Source> AnalyseAlone(size_t i, Source source, Index::File& file, Batch& batch) {
    const auto tree = python::Parse(std::move(source));
    if (!is_filter_) file = {inputs_[i].real_path, Summary::Of(*tree)};
    std::optional<Outcome> outcome =
        is_filter_ ? std::nullopt
                   : RunPassesAlone(*tree, file.path, file.summary, *reports_[i].options, batch);
    if (!outcome) return tree->source();
    Report(i, tree->source(), std::move(*outcome));
    return std::nullopt;
  }

  // A huge program is cut into parts, which bounds the memory.
  std::vector<std::vector<size_t>> GroupByProgram(
      const Index& index, const std::vector<std::optional<Source>>& waiting) const {
    std::vector<std::vector<size_t>> groups;
    std::map<size_t, std::pair<size_t, size_t>>
        open;  // By program: its last group, and that one's bytes.
    for (size_t i = 0; i < waiting.size(); ++i) {
      if (!waiting[i]) continue;
      const Index::File* file = index.Find(inputs_[i].real_path);
      auto& [group, bytes] =
          open.try_emplace(file != nullptr ? file->program : 0, 0, kMostBytesTogether)
              .first->second;
      if (bytes >= kMostBytesTogether) {
        std::tie(group, bytes) = std::pair(groups.size(), 0);
        groups.emplace_back();
      }
      groups[group].push_back(i);
      bytes += waiting[i]->text().size();
    }
    return groups;
  }

  void AnalyseTogether(const std::vector<size_t>& group,
                       std::vector<std::optional<Source>>& waiting, const Index& index,
                       Batch& batch) {
    std::vector<Job> jobs;
    std::vector<size_t> places;
    for (const size_t i : group) {
      Guarded(reports_[i], [&] {
        jobs.push_back({python::Parse(std::move(*waiting[i])),
                        is_filter_ ? "" : inputs_[i].real_path, reports_[i].options});
        places.push_back(i);
      });
    }
    RunPassesTogether(jobs, index, batch);
    for (size_t k = 0; k < jobs.size(); ++k) {
      Guarded(reports_[places[k]], [&] {
        if (jobs[k].error) std::rethrow_exception(jobs[k].error);
        Report(places[k], jobs[k].tree->source(), std::move(jobs[k].outcome));
      });
    }
  }

  // Reading several files in a row keeps the system's code and irtool's own in the processor's
  // caches.
  std::vector<std::optional<Source>> ReadAhead(size_t first, size_t end) {
    constexpr size_t kMostBytes = size_t{256} << 10;
    std::vector<std::optional<Source>> sources;
    for (size_t i = first, bytes = 0; i < end && bytes < kMostBytes; ++i) {
      std::optional<Source>& source = sources.emplace_back();
      Guarded(reports_[i], [&] { source = Read(i); });
      if (source) bytes += source->text().size();
    }
    return sources;
  }

  void AnalyseCpp() {
    std::vector<std::vector<size_t>> projects;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (reports_[i].error || !cpp::IsCppFile(inputs_[i].path)) continue;
      const auto same = std::ranges::find(projects, reports_[i].options, [&](const auto& places) {
        return reports_[places[0]].options;
      });
      (same != projects.end() ? *same : projects.emplace_back()).push_back(i);
    }
    for (const std::vector<size_t>& places : projects)
      AnalyseCpp(places, *reports_[places[0]].options);
  }

  // What fails for all of them is said once, at the first.
  void AnalyseCpp(const std::vector<size_t>& places, const Options& options) {
    std::vector<std::string> paths;
    paths.reserve(places.size());
    for (const size_t place : places) paths.push_back(inputs_[place].path);
    std::vector<cpp::Result> results;
    Guarded(reports_[places[0]], [&] {
      const cpp::Settings settings{python_, arguments_.Last("p").value_or(""), arguments_.jobs};
      results = cpp::RunPasses(paths, settings, options);
    });
    if (results.empty() && paths.size() > 1) {
      std::optional<InputError>& error = reports_[places[0]].error;
      error = InputError(std::string(error->what()) + "; none of the " +
                         std::to_string(paths.size()) + " C++ files was read");
    }
    for (size_t i = 0; i < results.size(); ++i) {
      FileReport& report = results[i].report;
      report.options = &options;
      if (is_check_) Unapply(report);
      if (i < places.size()) {
        reports_[places[i]] = std::move(report);
        Keep(places[i], std::move(results[i].before), std::move(results[i].after));
      } else if (!WantedInputs({report.path}, nullptr).empty()) {
        reports_.push_back(std::move(report));
        contents_.emplace_back();
      }
    }
  }

  // Nothing for C++.
  std::optional<Source> Read(size_t index) {
    const std::string& path = reports_[index].path = inputs_[index].path;
    if (!inputs_[index].problem.empty()) throw InputError(inputs_[index].problem);
    if (cpp::IsCppFile(path)) return std::nullopt;
    if (path.ends_with(".c")) throw InputError("irtool reads Python, notebooks, C++ and CUDA only");
    return is_filter_ ? Source::FromBytes(ReadDescriptor(STDIN_FILENO)) : ReadSource(path);
  }

  void Report(size_t index, const Source& source, Outcome outcome) {
    FileReport& report = reports_[index];
    report.outcome = std::move(outcome);
    const std::optional<std::string> text = std::exchange(report.outcome.text, std::nullopt);
    report.changed = text.has_value();
    const Container* notebook = source.container();
    if (notebook != nullptr) {
      for (const auto& [position, message] : notebook->remarks)
        report.outcome.remarks.push_back({position, message});
    }
    if (is_check_) {
      Unapply(report);
    } else if (text && notebook != nullptr && prints_edits_) {
      for (const auto& [cell, before, after] : notebook->ChangesTo(*text)) {
        contents_[index].diff +=
            UnifiedDiff(InCell(PathForDiff(inputs_[index]), cell), before + "\n", after + "\n");
      }
    } else if (text || is_filter_ || arguments_.output) {
      std::string before = source.Bytes();
      std::string after = text ? source.Encode(*text) : before;
      Keep(index, std::move(before), std::move(after));
    }
    if (arguments_.format != "text") return;
    contents_[index].findings = OpenFindings(report);
    // The summary needs no more, and the memory serves the next file.
    for (Finding& finding : report.outcome.findings)
      finding = {.pass = finding.pass,
                 .rule = finding.rule,
                 .fix = finding.fix,
                 .applied = finding.applied};
  }

  ByLevel OpenFindings(const FileReport& file) const {
    ByLevel texts;
    for (const Finding& finding : file.outcome.findings) {
      if (finding.applied || IsFolded(finding, *file.options, reports_.size())) continue;
      texts[static_cast<size_t>(finding.level)] +=
          (is_check_ ? results_ : messages_).Of(file.path, finding);
    }
    return texts;
  }

  void Keep(size_t index, std::string before, std::string after) {
    if (prints_edits_ && !is_filter_) {
      if (reports_[index].changed)
        contents_[index].diff = UnifiedDiff(PathForDiff(inputs_[index]), before, after);
    } else {
      contents_[index] = {std::move(before), std::move(after)};
    }
  }

  void WriteOutput() {
    try {
      WriteFile(*arguments_.output, contents_[0].after);
    } catch (const InputError& error) {
      throw InputError("`" + *arguments_.output + "`: " + error.what());
    }
  }

  // The files of a program that moves belong together, so then one that fails stops them all.
  void WriteInPlace() {
    const bool is_joint = arguments_.options.MovesWhole();
    FileWriter joint;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!reports_[i].changed) continue;
      Guarded(reports_[i], [&] {
        const std::string& path = inputs_[i].path;
        if (ReadFile(path) != contents_[i].before)
          throw InputError("the file changed while irtool ran, so it was not written");
        is_joint ? joint.Add(path, contents_[i].after) : WriteFile(path, contents_[i].after);
      });
      if (!is_joint || !reports_[i].error) continue;
      std::ranges::for_each(reports_, Unapply);
      return;
    }
    joint.Commit();
  }

  void Print() const {
    const bool is_text = arguments_.format == "text";
    ByLevel findings;
    for (size_t i = 0; i < reports_.size(); ++i) {
      const FileReport& file = reports_[i];
      if (file.error) {
        PrintMessage(messages_.Of(file.path, *file.error));
        continue;
      }
      for (const Note& remark : file.outcome.remarks) PrintMessage(messages_.Of(file.path, remark));
      if (prints_edits_ && is_filter_) PrintResult(contents_[i].after);
      if (!contents_[i].diff.empty()) PrintDiff(contents_[i].diff);
      if (arguments_.check && file.changed) PrintMessage("would change " + file.path + "\n");
      if (!is_text) continue;
      const ByLevel own = contents_[i].findings ? *contents_[i].findings : OpenFindings(file);
      for (size_t level = 0; level < own.size(); ++level) findings[level] += own[level];
    }
    for (const std::string& text : findings) is_check_ ? PrintResult(text) : PrintMessage(text);
    if (arguments_.format == "json") PrintResult(JsonReport(reports_));
    if (arguments_.format == "sarif") PrintResult(SarifReport(reports_, IRTOOL_VERSION));
    if (arguments_.format == "github") PrintResult(GitHubReport(reports_));

    const bool wrote = arguments_.write || arguments_.output || (is_filter_ && prints_edits_);
    PrintMessage(
        messages_.Summary(reports_, is_check_ ? "" : (wrote ? "changed" : "would change")));
    if (reports_.empty() && !arguments_.Has("cpp"))
      PrintMessage("Folders are searched for C++ and CUDA only with `--cpp`.\n");
    if (reports_.empty() && !ignores_.empty())
      PrintMessage("What git ignores is taken only if it is named, or with `--no-gitignore`.\n");
    if (prints_edits_ && !wrote && std::ranges::any_of(reports_, &FileReport::changed)) {
      PrintMessage("Nothing was written; `-w` applies the diff.\n");
    }
  }

  const Arguments& arguments_;
  const std::string& python_;
  Listings listings_;
  GitIgnores ignores_;
  Settings settings_;
  std::deque<Options> held_options_;  // Of the files whose programs cannot move.
  std::vector<Input> inputs_;
  std::vector<FileReport> reports_;  // Those of the inputs, then of headers that were not named.
  std::vector<Contents> contents_;   // One for each report.
  TextReport messages_{WantsColor(STDERR_FILENO)};
  TextReport results_{WantsColor(STDOUT_FILENO)};
  bool is_check_;
  bool is_filter_;
  bool prints_edits_;
};

}  // namespace

int RewriteOrCheck(const Arguments& arguments, const std::string& python) {
  return Run(arguments, python).Execute();
}

}  // namespace irtool::cli
