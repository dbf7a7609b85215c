#include "rewrite/passes/retarget/programs.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>

#include "ir/project/index.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "rewrite/batch.h"
#include "rewrite/driver.h"
#include "rewrite/passes/retarget/launchers.h"

namespace irtool::retarget {
namespace {

struct Part {
  const Index::File* file = nullptr;
  const Options* options = nullptr;  // Its own, or those of the file that led to it.
  bool is_given = false;
  std::vector<Part*> imports;
  std::vector<Part*> importers;
  std::optional<Note> first_move;
  std::optional<Note> obstacle;  // Its own.
  std::optional<Note> held_by;
  bool is_blocked = false;  // As the start of a program.
};

Index IndexAround(const std::vector<Mover>& movers) {
  std::vector<std::string> folders;
  std::map<std::string, Index::File> files;
  for (const Mover& mover : movers) {
    folders.push_back(FolderOf(mover.path));
    files[mover.path] = {mover.path, Summary::At(mover.path)};
  }
  const auto known = std::views::values(files);
  return {folders, {known.begin(), known.end()}};
}

class Programs {
 public:
  Programs(const std::vector<Mover>& movers, Others others)
      : others_(others), index_(IndexAround(movers)), parts_(index_.files().size()) {
    for (const Index::File& file : index_.files()) PartOf(file).file = &file;
    for (Part& part : parts_) {
      const std::string& path = part.file->path;
      if (IsNotebook(path) && std::ranges::count(movers, path, &Mover::path) == 0) continue;
      Link(part, *part.file);
      ReadLaunchers(part);
    }
    const std::vector<Part*> parts = PartsAround(movers);
    for (auto next = parts.begin(); next != parts.end();) {
      const auto first = next;
      for (size_t bytes = 0; next != parts.end() && bytes < kMostBytesTogether; ++next)
        bytes += (*next)->file->summary.bytes;
      TryToMove({first, next});
    }
    for (Part& part : parts_) {
      if (part.obstacle && part.options != nullptr) Block(part, *part.obstacle);
    }
  }

  std::optional<Note> ObstacleOf(const Mover& mover) {
    if (!index_.is_complete()) return Note{{1, 1}, "its project is too large to read whole"};
    std::optional<Note> obstacle = PartOf(*index_.Find(mover.path)).held_by;
    if (obstacle && obstacle->path == ShortPath(mover.path)) obstacle->path.clear();
    return obstacle;
  }

 private:
  Part& PartOf(const Index::File& file) {
    return parts_[static_cast<size_t>(&file - index_.files().data())];
  }

  void Link(Part& part, const Index::File& importer) {
    for (const Index::Import& imported : index_.ImportsOf(importer)) {
      part.imports.push_back(&PartOf(*imported.file));
      PartOf(*imported.file).importers.push_back(&part);
    }
  }

  // A settings file may name the modules to import.
  void ReadLaunchers(Part& part) {
    for (const Launcher* launcher : launchers_.Of(*part.file)) {
      if (!part.obstacle) part.obstacle = launcher->obstacle;
      Link(part, {part.file->path, {.imports = launcher->dotted_names, .edits_path = true}});
    }
  }

  // Those that imports connect with the movers, in either direction.
  std::vector<Part*> PartsAround(const std::vector<Mover>& movers) {
    std::vector<Part*> found;
    const auto add = [&](Part& part, const Options* options) {
      if (part.options != nullptr) return;
      part.options = options;
      found.push_back(&part);
    };
    for (const Mover& mover : movers) add(PartOf(*index_.Find(mover.path)), mover.options);
    for (Part* part : found) part->is_given = true;
    for (size_t next = 0; next < found.size();) {
      const Part& part = *found[next++];
      for (Part* other : part.imports) add(*other, part.options);
      for (Part* other : part.importers) add(*other, part.options);
    }
    return found;
  }

  void TryToMove(std::span<Part* const> parts) const {
    std::deque<Options> options;
    std::vector<Job> jobs;
    std::vector<Part*> tried;
    for (Part* part : parts) {
      try {
        jobs.push_back({python::Parse(ReadSource(part->file->path)), part->file->path,
                        &options.emplace_back(part->options->ForMovingOnly())});
        tried.push_back(part);
      } catch (const InputError& error) {
        NoteUnreadable(*part, error);
      }
    }
    Batch batch;
    RunPassesTogether(jobs, index_, batch);
    for (size_t i = 0; i < jobs.size(); ++i) {
      try {
        if (jobs[i].error) std::rethrow_exception(jobs[i].error);
        NoteTrial(*tried[i], MoveTrial::Of(jobs[i].outcome, ShortPath(jobs[i].path)));
      } catch (const InputError& error) {
        NoteUnreadable(*tried[i], error);
      }
    }
  }

  void NoteTrial(Part& part, const MoveTrial& trial) const {
    part.first_move = trial.first_move;
    if (trial.obstacle) {
      part.obstacle = trial.obstacle;
    } else if (part.first_move && !part.is_given && others_ == Others::kStay) {
      part.obstacle = part.first_move;
      part.obstacle->message += ", in a file that is not among those to rewrite";
    }
  }

  static void NoteUnreadable(Part& part, const InputError& error) {
    const std::string& path = part.file->path;
    if (access(path.c_str(), R_OK) != 0 ||
        Lowered(ReadFile(path)).find("cuda") == std::string::npos)
      return;
    const Position at = error.position().line > 0 ? error.position() : Position{1, 1};
    part.obstacle = {at, std::string("it names CUDA, and cannot be read: ") + error.what(),
                     ShortPath(path)};
  }

  // Every program that has the part stays, and so does each that shares a moving part with those.
  static void Block(Part& start, const Note& obstacle) {
    std::vector<Part*> blocked{&start};
    std::vector<Part*> held;
    while (!blocked.empty() || !held.empty()) {
      std::vector<Part*>& from = blocked.empty() ? held : blocked;
      Part& part = *from.back();
      from.pop_back();
      if (&from == &blocked && !std::exchange(part.is_blocked, true)) {
        blocked.insert(blocked.end(), part.importers.begin(), part.importers.end());
        held.push_back(&part);
      } else if (&from == &held && !part.held_by) {
        part.held_by = part.obstacle.value_or(obstacle);
        held.insert(held.end(), part.imports.begin(), part.imports.end());
        if (part.first_move) blocked.push_back(&part);
      }
    }
  }

  Others others_;
  Index index_;
  std::vector<Part> parts_;  // One for each file of the index.
  Launchers launchers_;
};

}  // namespace

std::vector<std::optional<Note>> FindObstacles(const std::vector<Mover>& files, Others others) {
  Programs programs(files, others);
  std::vector<std::optional<Note>> obstacles;
  obstacles.reserve(files.size());
  for (const Mover& file : files) obstacles.push_back(programs.ObstacleOf(file));
  return obstacles;
}

}  // namespace irtool::retarget
