// Defines each class, function, constant and alias of a unit that is the project's.
#pragma once

#include <string>
#include <vector>

#include "ir/clang/translate/agenda.h"
#include "ir/clang/translate/expressions/expressions.h"
#include "ir/clang/translate/names.h"
#include "ir/clang/translate/output.h"
#include "ir/clang/translate/statements.h"

namespace irtool::helper {

class Definitions {
 public:
  Definitions(clang::Sema& sema, const ProjectFiles& files, const std::string& suffix)
      : sema_(sema),
        names_(suffix),
        output_(files),
        agenda_(files, names_, output_),
        expressions_(files, names_, output_, agenda_, statements_),
        statements_(sema, files, names_, output_, agenda_, expressions_) {}
  Definitions(const Definitions&) = delete;
  Definitions& operator=(const Definitions&) = delete;

  std::vector<cpp::Definition> Run();

 private:
  // definitions.cc
  void Discover(const clang::Decl& declaration);
  void Define(const std::string& owner, const std::string& name, clang::SourceRange range,
              llvm::function_ref<void()> work);
  void DefineGlobal(const clang::NamedDecl& declaration);
  void DefineFunction(const std::string& owner, const std::string& name,
                      const clang::FunctionDecl& declared);

  // classes.cc
  void DefineClass(const clang::CXXRecordDecl& record);
  void EmitImplicitConstructor(const clang::CXXRecordDecl& record);
  void EmitConstructorChoice(const clang::CXXRecordDecl& record);

  clang::Sema& sema_;
  PythonNames names_;
  Output output_;
  Agenda agenda_;
  Expressions expressions_;
  Statements statements_;
};

}  // namespace irtool::helper
