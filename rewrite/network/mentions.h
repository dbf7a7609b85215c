// Where the files of a project use one of its top-level definitions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/network/source/source_objects.h"

namespace irtool::network {

// The statement at the top of the file that holds the node.
Ref TopOf(Ref node);

class Mentions {
 public:
  // The project is the one around `source`'s own file.
  explicit Mentions(SourceObjects& source) : source_(source) {}

  // Each name or attribute that may mean what a top-level statement defines. For a class, also its
  // name as a string in another class, and each `eval`, `globals` or `getattr` that can reach it.
  const std::vector<Ref>& Of(Ref definition);
  // Whether the project was too large to read whole.
  bool is_incomplete() const { return is_incomplete_; }

 private:
  void ReadProject();
  bool AreOneProject(Ref mention, Ref definition) const;
  bool MayMean(Ref mention, Ref definition);
  void AddReflective(Ref definition, std::vector<Ref>& mentions);

  SourceObjects& source_;
  std::string top_;
  bool is_marked_ = false;                    // As a repository or a distribution.
  std::map<std::string, std::string> texts_;  // By path.
  std::map<Ref, std::vector<Ref>> mentions_;
  bool is_incomplete_ = false;
};

}  // namespace irtool::network
