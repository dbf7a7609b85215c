#include "rewrite/passes/retarget/programs.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "ir/flow/syntax.h"
#include "ir/project/project.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/driver.h"
#include "rewrite/passes/retarget/launchers.h"

namespace irtool::retarget {
namespace {

struct Part {
  std::string path;
  const Options* options = nullptr;  // Its own, or those of the file that led to it.
  bool is_given = false;
  std::vector<Part*> imports;
  std::vector<Part*> importers;
  std::optional<Note> first_move;
  std::optional<Note> obstacle;  // Its own.
  std::optional<Note> held_by;
  bool is_blocked = false;  // As the start of a program.
};

class Programs {
 public:
  explicit Programs(Others others) : others_(others) {}

  std::vector<std::optional<Note>> Run(const std::vector<Mover>& files) {
    for (const Mover& file : files) PartAt(file.path, file.options).is_given = true;
    for (const Mover& file : files) {
      if (tops_.contains(FolderOf(file.path))) continue;
      for (const std::string& near : Around(FolderOf(file.path))) PartAt(near, file.options);
    }
    // Reading a file can add others.
    for (size_t i = 0; i < parts_.size(); ++i) Read(parts_[i]);
    for (Part& part : parts_) {
      if (part.obstacle) Block(part, *part.obstacle);
    }
    std::vector<std::optional<Note>> obstacles;
    for (const Mover& file : files) {
      const Part& part = *by_path_.at(file.path);
      const bool is_own = part.held_by && part.held_by->path == ShortPath(part.path);
      obstacles.push_back(part.held_by);
      if (is_own) obstacles.back()->path.clear();
    }
    return obstacles;
  }

 private:
  Part& PartAt(const std::string& path, const Options* options) {
    if (const auto known = by_path_.find(path); known != by_path_.end()) return *known->second;
    std::error_code ignored;
    const std::string real = std::filesystem::weakly_canonical(path, ignored);
    Part*& part = by_path_[real];
    if (part == nullptr) part = &parts_.emplace_back(Part{real, options});
    const std::string stem = StemOf(path);
    by_name_.emplace(stem.substr(stem.rfind('/') + 1), std::pair(stem, part));
    return *(by_path_[path] = part);
  }

  // The Python files of the project around a folder.
  const std::vector<std::string>& Around(const std::string& folder) {
    if (!tops_.contains(folder)) tops_[folder] = ProjectTopOf(folder);
    const auto [entry, is_new] = extents_.try_emplace(tops_[folder]);
    std::vector<std::string>& paths = entry->second.files;
    if (!is_new) return paths;
    entry->second.Walk(entry->first);
    std::erase_if(paths, [](const std::string& path) { return !path.ends_with(".py"); });
    std::ranges::sort(paths);
    return paths;
  }

  static void Link(Part& importer, Part& imported) {
    importer.imports.push_back(&imported);
    imported.importers.push_back(&importer);
  }

  // A name that is not beside the file may be anywhere on `sys.path`, so any file that fits counts.
  void Import(Part& part, const Module& module, const std::string& dotted) {
    if (const std::optional<std::string> stem = project_.Locate(module, dotted)) {
      for (const std::string& path : {*stem + ".py", *stem + "/__init__.py"}) {
        if (std::filesystem::is_regular_file(path)) Link(part, PartAt(path, part.options));
      }
    } else if (!dotted.starts_with('.')) {
      const std::string ending = "/" + Replaced(dotted, ".", "/");
      const auto [first, last] = by_name_.equal_range(ending.substr(ending.rfind('/') + 1));
      for (auto each = first; each != last; ++each) {
        if (each->second.first.ends_with(ending)) Link(part, *each->second.second);
      }
    }
  }

  // With the packages on the way to it.
  void ImportAll(Part& part, const Module& module, const std::string& dotted) {
    for (size_t dot = dotted.find_first_not_of('.'); dot != dotted.npos;) {
      dot = dotted.find('.', dot + 1);
      Import(part, module, dotted.substr(0, dot));
    }
  }

  void FollowImports(Part& part, Module& module) {
    const Tree& tree = module.tree();
    for (const NodeId statement : module.names().imports()) {
      std::string from(tree.Is(statement, Kind::kImportFrom) ? tree.Name(statement) : "");
      if (from.starts_with('.')) Import(part, module, from.substr(0, from.find_first_not_of('.')));
      if (!from.empty() && !from.ends_with('.')) from += '.';
      for (const NodeId alias : tree.Children(statement))
        ImportAll(part, module, from + std::string(tree.Name(alias)));
    }
    for (const std::string_view name : kImportsByText) {
      for (const NodeId call : module.CallsNamed(name)) ImportByText(part, module, call);
    }
  }

  // Unless the text is written out, it may name any file around.
  void ImportByText(Part& part, Module& module, NodeId call) {
    const Tree& tree = module.tree();
    const auto name = StringLiteral(tree, tree.Next(tree.First(call)));
    if (name && Words{"import_module __import__"}.Contains(tree.Name(Callee(tree, call))))
      return ImportAll(part, module, std::string(*name));
    for (const std::string& near : Around(FolderOf(part.path)))
      Link(part, PartAt(near, part.options));
  }

  void Read(Part& part) {
    const std::string shown = ShortPath(part.path);
    try {
      const auto tree = python::Parse(ReadSource(part.path));
      Module module(*tree, part.path);
      FollowImports(part, module);
      const MoveTrial trial = TryMoving(tree->source(), part.path, *part.options);
      part.first_move = trial.first_move;
      part.obstacle = trial.obstacle;
      if (!part.obstacle && part.first_move && !part.is_given && others_ == Others::kStay) {
        part.obstacle = part.first_move;
        part.obstacle->message += ", in a file that is not among those to rewrite";
      }
      if (part.obstacle) part.obstacle->path = shown;
      for (const Launcher* launcher : launchers_.Of(module)) {
        if (!part.obstacle) part.obstacle = launcher->obstacle;
        for (const std::string& dotted : launcher->dotted_names) ImportAll(part, module, dotted);
      }
    } catch (const InputError& error) {
      if (access(part.path.c_str(), R_OK) != 0 ||
          Lowered(ReadFile(part.path)).find("cuda") == std::string::npos)
        return;
      const Position at = error.position().line > 0 ? error.position() : Position{1, 1};
      part.obstacle = {at, std::string("it names CUDA, and cannot be read: ") + error.what(),
                       shown};
    }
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

  static constexpr const char* kImportsByText[] = {
      "import_module", "__import__", "spec_from_file_location", "run_path", "run_module"};

  Others others_;
  std::deque<Part> parts_;
  std::map<std::string, Part*> by_path_;
  std::multimap<std::string, std::pair<std::string, Part*>> by_name_;  // With its stem.
  Project project_;
  std::map<std::string, std::string> tops_;  // By folder.
  std::map<std::string, Extent> extents_;    // By top.
  Launchers launchers_;
};

}  // namespace

std::vector<std::optional<Note>> FindObstacles(const std::vector<Mover>& files, Others others) {
  return Programs(others).Run(files);
}

}  // namespace irtool::retarget
