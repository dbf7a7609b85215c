// The translation is only ever interpreted, to find layers and data flow. So it keeps what decides
// those, and what it cannot say becomes a call of `unknown`, which is drawn as unresolved.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/StringExtras.h>

#include <deque>
#include <optional>

#include "ir/clang/project_files.h"
#include "ir/clang/syntax.h"
#include "ir/clang/translate/names.h"
#include "ir/clang/translate/types.h"
#include "ir/python/precedence.h"

namespace irtool::helper {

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

// Without parentheses, implicit conversions, temporaries and copies.
const clang::Expr& Bare(const clang::Expr& expression);

class Translator {
 public:
  Translator(clang::Sema& sema, const ProjectFiles& files, const std::string& suffix)
      : sema_(sema), files_(files), names_(suffix) {}

  std::vector<cpp::Definition> Run();

 private:
  using Lines = std::vector<cpp::Line>;

  // output.cc
  void Emit(const std::string& text);
  // A break before an argument that C++ has on a later line, so that it keeps its own place.
  std::string BreakBefore(const clang::Expr& argument) const;
  // The lines that `work` emits, one level deeper.
  Lines Indented(llvm::function_ref<void()> work);
  void EmitSuite(const std::string& head, Lines body);
  void Flag(clang::SourceLocation location, const std::string& problem);
  void FlagErrorsIn(clang::SourceRange range);

  // definitions.cc
  // Whether it is translated, rather than taken as a library's.
  bool Follows(const clang::Decl& declaration) const;
  void Discover(const clang::Decl& declaration);
  // It will be defined.
  std::string Mention(const clang::NamedDecl& declaration);
  std::string MentionMethod(const clang::CXXMethodDecl& method);
  void Define(const std::string& owner, const std::string& name, clang::SourceRange range,
              llvm::function_ref<void()> work);
  void DefineGlobal(const clang::NamedDecl& declaration);
  void DefineFunction(const std::string& owner, const std::string& name,
                      const clang::FunctionDecl& declared);
  void EmitFunction(const std::string& name, const clang::FunctionDecl& function, bool takes_self,
                    const std::string& first_line = {});

  // classes.cc
  std::string ClassOf(const clang::CXXRecordDecl* record);
  void DefineClass(const clang::CXXRecordDecl& record);
  void EmitImplicitConstructor(const clang::CXXRecordDecl& record);
  void EmitConstructorChoice(const clang::CXXRecordDecl& record);
  void EmitInitialisers(const clang::CXXRecordDecl& record,
                        const clang::CXXConstructorDecl* written);

  // statements.cc
  void Statement(const clang::Stmt* statement);
  Lines Suite(const clang::Stmt* body);
  void Declare(const clang::VarDecl& variable);
  void If(const clang::IfStmt& statement);
  void Switch(const clang::SwitchStmt& statement);
  void Try(const clang::CXXTryStmt& statement);

  // loops.cc
  bool CountingLoop(const clang::ForStmt& loop);
  void RangeLoop(const clang::CXXForRangeStmt& loop);
  void Loop(const clang::Expr* test, const clang::Stmt* body, const clang::Expr* step,
            bool tests_last);
  void EmitLoop(const std::string& head, const clang::Stmt* body);

  // expressions.cc
  Python Value(const clang::Expr* expression);
  std::string List(const Operands& items);
  Python Unknown(const clang::Stmt& expression);
  Python Reference(const clang::ValueDecl& declared);
  Python Member(const clang::MemberExpr& member);
  Python Conditional(const clang::ConditionalOperator& choice);
  Python Lambda(const clang::LambdaExpr& lambda);
  // Names a value that is needed twice.
  std::string Hold(const Python& value);
  static Python IfInstance(const Python& value, const std::string& wanted);

  // operators.cc
  void Effect(const clang::Expr& expression);
  // Nothing if it is no operator.
  std::optional<Python> Operator(const clang::Expr& expression);
  Python Binary(std::string_view sign, const clang::Expr& left, const clang::Expr& right,
                bool is_integral);
  // Gives a tensor new contents, also through a view such as `x.slice(0, 1)`.
  Python Overwrite(const clang::Expr& tensor, const std::string& contents);
  Python Assign(const clang::Expr& target, std::string_view sign, const clang::Expr& value);

  // objects.cc
  Python Construct(clang::QualType type, const Operands& arguments);
  Python DefaultOf(clang::QualType type);
  // With torch's options spread out as keywords.
  std::string Spread(const Operands& arguments);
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

  clang::Sema& sema_;
  const ProjectFiles& files_;
  PythonNames names_;
  std::deque<const clang::NamedDecl*> pending_;
  std::set<const clang::Decl*> queued_;
  std::vector<cpp::Definition> definitions_;  // The last is being written.
  Lines lines_;
  clang::SourceRange place_;                    // Of the statement at hand.
  const clang::ValueDecl* assigned_ = nullptr;  // The field whose new value is being translated.
  // For each enclosing loop, what a `continue` must do first. May be null.
  std::vector<const clang::Expr*> steps_;
};

}  // namespace irtool::helper
