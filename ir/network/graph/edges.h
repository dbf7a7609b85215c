// The values that flow between the nodes of the graph view.
#pragma once

#include <string>
#include <vector>

#include "ir/network/graph/listing.h"

namespace irtool::network {

struct Edge {
  Item* from = nullptr;
  int target = 0;  // Which of its targets.
  Item* to = nullptr;
  int argument = -1;  // Which of its arguments; -1 for a receiver, a callee or an opaque read.
};

// Those of the arguments come first, in order. One argument has several after a branch or a loop.
std::vector<Edge> InputsOf(Network& network, Item& item);
std::vector<Edge> UsersOf(Network& network, Item& item);

// An argument or a target as a script sees it: a nested value goes by its variable.
struct Operand {
  enum class Form : uint8_t { kName, kLiteral, kOther };
  std::string keyword;
  Form form = Form::kOther;
  std::string text;
};

std::vector<Operand> Arguments(Network& network, Item& item);
std::vector<Operand> Targets(Network& network, Item& item);

}  // namespace irtool::network
