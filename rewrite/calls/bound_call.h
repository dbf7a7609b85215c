// A call whose arguments are matched to the parameters of an old signature.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/tree.h"

namespace irtool {

class BoundCall {
 public:
  // `signature` is as Signature::Parse takes it.
  // Nothing if the call cannot fit it.
  static std::optional<BoundCall> Bind(const Tree& tree, NodeId call, std::string_view signature);

  NodeId node() const { return call_; }
  // Unpacked arguments may hold those that do not seem to be given.
  bool is_unclear() const { return is_unclear_; }
  bool Knows(std::string_view parameter) const { return Find(parameter) != nullptr; }
  // The call's child, or kNoNode.
  NodeId Argument(std::string_view parameter) const;
  // What `*args` took, without parentheses.
  const std::vector<NodeId>& rest() const { return rest_; }
  // Without keyword and parentheses.
  NodeId Value(std::string_view parameter) const;
  bool Has(std::string_view parameter) const { return Argument(parameter) != kNoNode; }
  // The value's source, or the default. Empty if it is not known.
  std::string Text(std::string_view parameter) const;
  // The parameter that the call's child is for; empty if the signature does not name it.
  std::string_view ParameterOf(NodeId argument) const;

  // All its words must hold. Each has alternatives between `|`:
  //   p   is given      p=   is given by keyword      p=text   has that value      !   is not
  bool Holds(std::string_view condition) const;

  struct Parameter {
    std::string name;
    std::string fallback;
    bool is_keyword_only = false;
    NodeId argument = kNoNode;
  };
  const std::vector<Parameter>& parameters() const { return parameters_; }

 private:
  BoundCall(const Tree& tree, NodeId call) : tree_(&tree), call_(call) {}
  const Parameter* Find(std::string_view name) const;
  bool HoldsOne(std::string_view test) const;

  const Tree* tree_;
  NodeId call_;
  std::vector<Parameter> parameters_;
  std::vector<NodeId> rest_;
  bool is_unclear_ = false;
};

}  // namespace irtool
