// Python names for the project's declarations. They are the same in every unit that sees them.
#pragma once

#include <clang/AST/DeclCXX.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace irtool::helper {

// With `_` after a keyword, and for a variable also after a name that the translation uses.
std::string PythonName(std::string name);
std::string VariableName(const std::string& name);
// Those that a caller can pick, in order: neither copies nor moves.
std::vector<const clang::CXXConstructorDecl*> ConstructorsOf(const clang::CXXRecordDecl& record);

class PythonNames {
 public:
  explicit PythonNames(std::string private_suffix) : suffix_(std::move(private_suffix)) {}

  // Of a class, a function or a constant. Namespaces are dropped, unless that makes two alike.
  const std::string& Global(const clang::NamedDecl& declaration);
  const std::string& Method(const clang::CXXMethodDecl& method);
  // Whether the name was free. It is then taken.
  bool Take(const std::string& global) { return taken_[nullptr].insert(global).second; }

  // A variable keeps its name unless it hides another, as Python has no block scopes.
  const std::string& Declare(const clang::ValueDecl& variable);
  const std::string& Local(const clang::ValueDecl& variable);
  std::string Temporary(const std::string& stem = "value") { return Live(stem); }
  size_t OpenScope() const { return live_.size(); }
  void CloseScope(size_t opened) { live_.resize(opened); }

 private:
  std::string Fresh(const clang::Decl* scope, const std::string& name);
  std::string Live(const std::string& name);

  std::string suffix_;
  std::map<const clang::Decl*, std::string> names_;
  std::map<const clang::Decl*, std::set<std::string>> taken_;  // By class; null for the globals.
  std::vector<std::string> live_;
};

}  // namespace irtool::helper
