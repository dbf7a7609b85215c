// Follows the result of a call to what takes it.
#pragma once

#include <clang/AST/ExprCXX.h>

#include <map>
#include <set>

#include "ir/cpp/protocol.h"

namespace irtool::helper {

// `at::Tensor`, or a class that inherits this member from it.
bool IsTensorMember(clang::QualType receiver, clang::DeclarationName name);

struct Consumers {
  std::set<cpp::Consumer> kinds;
  clang::SourceLocation partner;
  std::set<std::string> variables;  // Those that hold it on the way.
};

class ValueFlow {
 public:
  void Add(const clang::Stmt& statement);
  void Add(const clang::VarDecl& variable);

  // Of the call that `member` is the callee of.
  Consumers OfCall(const clang::Expr& member) const;

 private:
  void Follow(const clang::Stmt& value, Consumers& found) const;
  void FollowVariable(const clang::VarDecl& variable, Consumers& found) const;
  void FollowInto(const clang::Stmt& parent, const clang::Stmt& value, Consumers& found) const;

  // A template shares with its instantiations the nodes that no parameter changes.
  std::set<std::pair<const clang::Stmt*, const clang::Stmt*>> parents_;
  std::multimap<const clang::Stmt*, const clang::VarDecl*> initialised_;
  std::multimap<const clang::Decl*, const clang::Stmt*> references_;
  std::set<const clang::Decl*> sharing_a_type_;  // As in `auto a = ..., b = ...;`.
};

}  // namespace irtool::helper
