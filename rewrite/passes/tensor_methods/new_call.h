// The call that is to stand in place of an old one, and the smallest edit that gets there.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/flow/names.h"
#include "ir/tree/editor.h"

namespace irtool::tensor_methods {

struct Argument {
  std::string_view keyword;  // Empty if it is passed by position.
  NodeId node = kNoNode;     // One of the old call's arguments, or else:
  std::string_view literal;
};

struct NewCall {
  enum class Form : uint8_t {
    kMethod,     // x.name(...)
    kFunction,   // ops.name(x, ...)
    kAttribute,  // x.name
  };
  Form form = Form::kMethod;
  std::string_view name;
  std::vector<Argument> arguments;   // The old call's other arguments are dropped.
  std::string_view receiver_suffix;  // Such as ".flatten()".
  std::string_view result_suffix;    // Such as "[0]".
};

// The new call as text, with long parts left out.
std::string Describe(const Tree& tree, NodeId call, const NewCall& target);

// Whether the edit would swap two arguments; if `matters` is given, two for which it holds.
bool Reorders(const Tree& tree, const NewCall& target,
              bool (*matters)(const Tree&, NodeId, NodeId) = nullptr);

void Reshape(Editor& editor, Names& names, NodeId call, const NewCall& target);

}  // namespace irtool::tensor_methods
