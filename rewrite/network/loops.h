// Says once, in a loop, what all the children of a container get.
#pragma once

#include "rewrite/network/statements.h"

namespace irtool::network {

struct Child {
  std::string address;
  Statements statements;
};

Statements Concatenated(const std::vector<Child>& children);
// The loop also suits the other lengths that other arguments may give the container.
Statements InLoop(const std::string& container, const std::string& index,
                  const std::vector<Child>& children);

}  // namespace irtool::network
