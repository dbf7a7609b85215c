// Which of a network's classes and functions the project's other networks use too. The network is
// its root's class with any arguments, or the one factory that is seen to build it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/network/network.h"
#include "rewrite/network/mentions.h"

namespace irtool::network {

class Sharing {
 public:
  Sharing(Network& network, SourceObjects& source);

  // Whether changing the code at that place would change another network. It never does in a class
  // that a script edited through `definition`.
  bool IsShared(const std::string& path, NodeId place);
  // The function that builds this network and no other, if it has one. Else it has no module.
  Ref factory() const { return factory_; }
  // The class of an object. It has no module if that is not in a source file.
  Ref ClassOf(ObjectId object);
  // Throws EditError if the network's code tells that class from its subclasses.
  void RequireNoExactTest(Ref layer_class);
  // Where other networks name the root's class. Throws EditError if they also get it in other ways.
  std::vector<Ref> OthersUsesOfRoot();

 private:
  bool IsShared(Ref definition);
  bool IsLayerClass(Ref definition);
  bool IsOther(Ref user);
  bool BuildsApart(Ref mention);
  // The functions and statements that lead to the definition, and it.
  std::set<Ref> Builders(Ref definition);

  Network& network_;
  SourceObjects& source_;
  SourceObjects others_;  // For the rest of the project, whose scripts may change the network.
  Mentions mentions_;
  Ref root_;
  Ref factory_;
  std::set<Ref> own_classes_;
  std::set<Ref> defined_;
  std::map<Ref, bool> is_shared_;
};

}  // namespace irtool::network
