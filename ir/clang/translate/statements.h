// Emits functions and the statements in them.
#pragma once

#include <clang/AST/StmtCXX.h>

#include <string>
#include <vector>

#include "ir/clang/translate/agenda.h"
#include "ir/clang/translate/expressions/expressions.h"
#include "ir/clang/translate/names.h"
#include "ir/clang/translate/output.h"

namespace irtool::helper {

class Statements {
 public:
  Statements(clang::Sema& sema, const ProjectFiles& files, PythonNames& names, Output& output,
             Agenda& agenda, Expressions& expressions)
      : sema_(sema),
        files_(files),
        names_(names),
        output_(output),
        agenda_(agenda),
        expressions_(expressions) {}

  void EmitFunction(const std::string& name, const clang::FunctionDecl& function, bool takes_self,
                    const std::string& first_line = {});
  // Builds the bases and the fields. `written` is null for an implicit constructor.
  void EmitInitialisers(const clang::CXXRecordDecl& record,
                        const clang::CXXConstructorDecl* written);
  void Declare(const clang::VarDecl& variable);

 private:
  // statements.cc
  void Statement(const clang::Stmt* statement);
  Lines Suite(const clang::Stmt* body);
  void If(const clang::IfStmt& statement);
  void Switch(const clang::SwitchStmt& statement);
  void Try(const clang::CXXTryStmt& statement);

  // loops.cc
  bool CountingLoop(const clang::ForStmt& loop);
  void RangeLoop(const clang::CXXForRangeStmt& loop);
  void Loop(const clang::Expr* test, const clang::Stmt* body, const clang::Expr* step,
            bool tests_last);
  void EmitLoop(const std::string& head, const clang::Stmt* body);

  clang::Sema& sema_;
  const ProjectFiles& files_;
  PythonNames& names_;
  Output& output_;
  Agenda& agenda_;
  Expressions& expressions_;
  // For each enclosing loop, what a `continue` must do first. May be null.
  std::vector<const clang::Expr*> steps_;
};

}  // namespace irtool::helper
