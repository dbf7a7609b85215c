// The files that source output is editing, and what it could not say in them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ir/network/network.h"
#include "ir/network/source/source_objects.h"
#include "ir/tree/editor.h"
#include "rewrite/network/sharing.h"

namespace irtool::network {

class DraftFiles {
 public:
  struct File {
    explicit File(const Source& source);

    std::unique_ptr<Tree> tree;
    Editor editor;
    std::map<std::string, std::string> imports;
    std::map<std::string, std::string> definitions;  // The name of each text that was added.
  };

  DraftFiles(Network& network, SourceObjects& source)
      : network_(network), source_(source), sharing_(network, source) {}

  Network& network() { return network_; }
  SourceObjects& source() { return source_; }
  Sharing& sharing() { return sharing_; }
  File& At(const std::string& path);
  std::map<std::string, File>& all() { return files_; }

  // Sees to it that the names which an edit brought into `body` mean the same in that file.
  // Throws EditError.
  void ProvideNames(const std::string& path, Body& body);
  // Has the file import a definition that was added to the one at `home`. Throws EditError.
  void Import(const std::string& path, const std::string& home, const std::string& name);
  // A name that nothing in the file has.
  std::string FreshName(const std::string& path, const std::string& stem);

 private:
  Network& network_;
  SourceObjects& source_;
  Sharing sharing_;
  std::map<std::string, File> files_;
};

}  // namespace irtool::network
