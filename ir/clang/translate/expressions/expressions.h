// Says an expression in Python. What must be a statement there is emitted before it.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <optional>
#include <string>
#include <vector>

#include "ir/clang/translate/agenda.h"
#include "ir/clang/translate/names.h"
#include "ir/clang/translate/output.h"
#include "ir/python/precedence.h"

namespace irtool::helper {

class Statements;

using python::Precedence;

// A Python expression.
struct Python {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Python(std::string text, Precedence precedence = Precedence::kPrimary)
      : text(std::move(text)), precedence(precedence) {}
  Python(const char* text) : Python(std::string(text)) {}  // NOLINT(google-explicit-constructor)

  // In parentheses if it binds less tightly.
  std::string As(Precedence least = Precedence::kPrimary) const {
    return precedence < least ? "(" + text + ")" : text;
  }

  std::string text;
  Precedence precedence;
};

using Operands = std::vector<const clang::Expr*>;

// Without the default arguments.
template <typename Call>
Operands WrittenArguments(const Call& call) {
  Operands written;
  for (const clang::Expr* argument : call.arguments()) {
    if (!llvm::isa<clang::CXXDefaultArgExpr>(argument)) written.push_back(argument);
  }
  return written;
}

class Expressions {
 public:
  Expressions(const ProjectFiles& files, PythonNames& names, Output& output, Agenda& agenda,
              Statements& statements)
      : files_(files), names_(names), output_(output), agenda_(agenda), statements_(statements) {}

  Python Value(const clang::Expr* expression);
  // Emits one whose value is not used.
  void Effect(const clang::Expr& expression);
  Python Binary(std::string_view sign, const clang::Expr& left, const clang::Expr& right,
                bool is_integral);
  Python DefaultOf(clang::QualType type);
  std::string List(const Operands& items);
  // Likewise with torch's options spread out as keywords.
  std::string Spread(const Operands& arguments);
  // For as long as the result lives, values are translated as the new one of this field.
  [[nodiscard]] llvm::SaveAndRestore<const clang::ValueDecl*> Assigning(
      const clang::ValueDecl* field) {
    return {assigned_, field};
  }

 private:
  // expressions.cc
  Python Unknown(const clang::Stmt& expression);
  Python Reference(const clang::ValueDecl& declared);
  Python Member(const clang::MemberExpr& member);
  Python Conditional(const clang::ConditionalOperator& choice);
  Python Lambda(const clang::LambdaExpr& lambda);
  // Names a value that is needed twice.
  std::string Hold(const Python& value);
  static Python IfInstance(const Python& value, const std::string& wanted);

  // operators.cc
  // Nothing if it is no operator.
  std::optional<Python> Operator(const clang::Expr& expression);
  // Gives a tensor new contents, also through a view such as `x.slice(0, 1)`.
  Python Overwrite(const clang::Expr& tensor, const std::string& contents);
  Python Assign(const clang::Expr& target, std::string_view sign, const clang::Expr& value);

  // objects.cc
  Python Construct(clang::QualType type, const Operands& arguments);
  std::string Keywords(const clang::Expr& options, bool by_position);

  // calls.cc
  Python Call(const clang::CallExpr& call);
  Python StandardFunction(const clang::FunctionDecl& function, const clang::CallExpr& call);
  Python MethodCall(const clang::CXXMemberCallExpr& call);
  std::optional<Python> TensorMethod(const std::string& object, const std::string& name,
                                     const Operands& arguments);
  std::optional<Python> ModuleMethod(const clang::CXXMemberCallExpr& call,
                                     const std::string& object, const std::string& name);
  std::optional<Python> ContainerMethod(const clang::CXXMemberCallExpr& call,
                                        const std::string& object, const std::string& name);
  std::string RegisteredName(const clang::CXXMemberCallExpr& call);
  std::string Indices(const clang::Expr& list);

  // iterators.cc
  // `v.begin() + 1` as the container and an index. Nothing for any other expression.
  std::optional<std::pair<std::string, std::string>> PositionOf(const clang::Expr& iterator);
  // Two positions in one container, as a slice of it.
  std::optional<Python> RangeOf(const clang::Expr& first, const clang::Expr& last);
  // A call of `insert`, `erase` or `std::reverse`, as a statement. False if it is not understood.
  bool Rearrange(const std::string& name, const Operands& arguments);

  const ProjectFiles& files_;
  PythonNames& names_;
  Output& output_;
  Agenda& agenda_;
  Statements& statements_;  // For the bodies of lambdas.
  const clang::ValueDecl* assigned_ = nullptr;
};

}  // namespace irtool::helper
