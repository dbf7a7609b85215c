// Small questions about Clang's nodes, which hold also for code that does not compile.
#pragma once

#include <clang/AST/ExprCXX.h>

#include <string>
#include <vector>

namespace irtool::helper {

// What a call calls, also one that Clang rejected. Null for any other node.
const clang::Stmt* CalleeOf(const clang::Stmt& call);
// The unqualified name that a node refers to, or nothing.
std::string NameOf(const clang::Stmt& reference);
// Whether the name is resolved, and not to a system header, as torch's are.
bool IsDeclaredOutsideLibraries(const clang::Stmt& reference);

// An operator, whether built in or overloaded.
struct Operation {
  std::string sign;  // Empty for any other expression.
  std::vector<const clang::Expr*> operands;
  bool is_postfix = false;

  // Whether it changes its first operand.
  bool Writes() const;
};
Operation OperationOf(const clang::Expr& expression);

// The class of an object, also through a pointer or a reference. May be null.
const clang::CXXRecordDecl* RecordOf(clang::QualType type);

// Without parentheses, implicit conversions, temporaries and copies.
const clang::Expr& Bare(const clang::Expr& expression);

}  // namespace irtool::helper
