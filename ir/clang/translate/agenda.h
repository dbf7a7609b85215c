// Which declarations are translated, and those that still wait for it.
#pragma once

#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>

#include <deque>
#include <set>
#include <string>

#include "ir/clang/project_files.h"
#include "ir/clang/translate/names.h"
#include "ir/clang/translate/output.h"

namespace irtool::helper {

class Agenda {
 public:
  Agenda(const ProjectFiles& files, PythonNames& names, Output& output)
      : files_(files), names_(names), output_(output) {}

  // Whether it is translated, rather than taken as a library's.
  bool Follows(const clang::Decl& declaration) const;
  // Its name in Python. It will be defined.
  std::string Mention(const clang::NamedDecl& declaration);
  std::string MentionMethod(const clang::CXXMethodDecl& method);
  // Of a holder, the class that it holds. Empty for one that Python has no name for.
  std::string ClassOf(const clang::CXXRecordDecl* record);

  // For one that no code mentions, such as an alias.
  void Add(const clang::NamedDecl& declaration) { pending_.push_back(&declaration); }
  // Null when none is left.
  const clang::NamedDecl* Next();

 private:
  const ProjectFiles& files_;
  PythonNames& names_;
  Output& output_;
  std::deque<const clang::NamedDecl*> pending_;
  std::set<const clang::Decl*> queued_;
};

}  // namespace irtool::helper
