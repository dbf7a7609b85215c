// Lines of Python, each with its place in the C++, gathered into definitions.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <utility>
#include <vector>

#include "ir/clang/project_files.h"

namespace irtool::helper {

using Lines = std::vector<cpp::Line>;

class Output {
 public:
  explicit Output(const ProjectFiles& files) : files_(files) {}

  // The lines, mentions and problems that follow belong to it.
  void BeginDefinition(cpp::Definition definition) {
    definitions_.push_back(std::move(definition));
  }
  void EndDefinition() { definition().lines = std::exchange(lines_, {}); }
  cpp::Definition& definition() { return definitions_.back(); }
  std::vector<cpp::Definition> TakeDefinitions() { return std::move(definitions_); }

  // The C++ that the next lines stand for.
  void MoveTo(clang::SourceRange place) { place_ = place; }
  void Emit(const std::string& text);
  // A break before an argument that C++ has on a later line, so that it keeps its own place.
  std::string BreakBefore(const clang::Expr& argument) const;
  // The lines that `work` emits, one level deeper.
  Lines Indented(llvm::function_ref<void()> work);
  void EmitSuite(const std::string& head, Lines body);
  // Lines from Indented, back at this level.
  void EmitDedented(Lines lines);

  void NoteMention(const std::string& name) {
    if (!definitions_.empty()) definition().mentions.insert(name);
  }
  // A definition keeps its first problem.
  void Flag(clang::SourceLocation location, const std::string& problem);
  void FlagErrorsIn(clang::SourceRange range);

 private:
  const ProjectFiles& files_;
  std::vector<cpp::Definition> definitions_;  // The last is being written.
  Lines lines_;
  clang::SourceRange place_;
};

}  // namespace irtool::helper
