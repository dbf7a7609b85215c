// The files that source output is editing, and the names that new code has in them.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "ir/network/network.h"
#include "ir/network/source/source_objects.h"
#include "ir/tree/editor.h"
#include "rewrite/network/sharing.h"

namespace irtool::network {

// Each method may throw EditError.
class DraftFiles {
 public:
  struct File {
    explicit File(const Source& source);

    std::unique_ptr<Tree> tree;
    Editor editor;
    NodeId first_definition = kNoNode;  // As it was read.
    std::map<std::string, std::string> imports;
    std::map<std::string, std::string> definitions;  // The name of each text that was added.
    std::set<std::string> taken;                     // By what was added, or is yet to be.
  };

  // In the text of a new definition, its own name.
  static constexpr std::string_view kOwnName = "\x01";

  // With `stands_apart` no file is changed, and a new module has all the edits.
  DraftFiles(Network& network, SourceObjects& source, const std::string& root_path,
             bool stands_apart);

  Network& network() { return network_; }
  SourceObjects& source() { return source_; }
  Sharing& sharing() { return sharing_; }
  File& At(const std::string& path);
  std::map<std::string, File>& all() { return files_; }

  std::string portable;  // As for WriteSource.
  // New layers with weights that edits have put in several places.
  std::set<ObjectId> shared_layers;
  bool HoldsShared(const Body* body) const {
    return std::ranges::any_of(
        body->held, [&](const Held& each) { return shared_layers.contains(each.object); });
  }

  // A file name with no folder. Its first definition is `edit(self)`, which does nothing yet.
  const std::string& new_module() const { return new_module_; }
  bool stands_apart() const { return stands_apart_; }
  bool IsReadOnly(const std::string& path) const {
    return path != new_module_ && (stands_apart_ || path.empty() || IsInstalled(path));
  }
  // Whether the code there must stay as it is, for the sake of a package or of other networks.
  bool MustStay(const std::string& path, NodeId place) {
    return IsReadOnly(path) || sharing_.IsShared(path, place);
  }

  // In carried_names.cc. Code whose free names are those of `body`, as it must be written in that
  // file, which gets the imports and definitions that it needs.
  std::string Carry(const std::string& path, const Body& body, const std::string& code);
  // Throws for a layer of `shared_layers`, unless the caller sees to building it only once.
  std::vector<Held> CarryHeld(const std::string& path, const Body& body, bool takes_shared = false);
  // What the file calls a definition at the top of the one at `home`.
  std::string Refer(const std::string& path, const std::string& home, const std::string& name);
  std::string ReferToClassOf(const std::string& path, ObjectId layer);
  // Likewise for a dotted name. It is `name` if that is free.
  std::string Import(const std::string& path, const std::string& dotted, const std::string& name);

  // Likewise for a copy of such a definition, which brings those that it needs.
  std::string Copy(const std::string& path, const std::string& home, const std::string& name);

  // Adds a definition beside a statement, or without one above the file's own, unless the same text
  // was added before. Returns its name.
  std::string Define(const std::string& path, const std::string& stem, const std::string& text,
                     NodeId neighbour = kNoNode, bool before = true);
  // A name that nothing in the file has. It is then taken.
  std::string FreshName(const std::string& path, const std::string& stem);
  // Writes the imports that were asked for.
  void Finish();

 private:
  using Namer = std::function<std::string(const std::string& name, bool is_annotation)>;

  static std::string Respelled(const std::string& code, const Namer& name_for);
  std::string NameFor(const std::string& path, const Body& body, const std::string& name,
                      bool is_annotation);
  std::string ReferToGlobal(const std::string& path, const std::string& home,
                            const std::string& name);
  bool Has(const std::string& path, const std::string& name);

  Network& network_;
  SourceObjects& source_;
  Sharing sharing_;
  bool stands_apart_;
  std::string new_module_;
  std::map<std::string, File> files_;
  std::set<std::pair<std::string, std::string>> copying_;
};

}  // namespace irtool::network
