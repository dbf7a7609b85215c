#include "ir/clang/translate/names.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

#include "ir/clang/translate/types.h"
#include "ir/support/words.h"

namespace irtool::helper {
namespace {

using namespace clang;

constexpr Words kKeywords{
    "False None True and as assert async await def del elif except finally from global import in "
    "is lambda nonlocal not or pass raise with yield"};
constexpr Words kUsedByTranslation{
    "self super torch math copy unknown abs dict int isinstance len max min pow range reversed "
    "round str"};

// `Net` for `NetImpl`, as TORCH_MODULE names it, and `Net_Block` for `NetImpl<Block>`.
std::string ClassName(const CXXRecordDecl& record) {
  StringRef own = record.getName();
  if (FamilyOf(&record) == Family::kModule && own != "Impl") own.consume_back("Impl");
  std::string name = own.str();
  const auto* special = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  for (const TemplateArgument& argument :
       special != nullptr ? special->getTemplateArgs().asArray() : ArrayRef<TemplateArgument>()) {
    if (argument.getKind() == TemplateArgument::Integral)
      name += "_" + llvm::toString(argument.getAsIntegral(), 10);
    if (argument.getKind() != TemplateArgument::Type) continue;
    if (const CXXRecordDecl* inner = argument.getAsType()->getAsCXXRecordDecl())
      name += "_" + ClassName(*inner);
  }
  return name;
}

}  // namespace

std::string PythonName(std::string name) {
  for (char& c : name) {
    if (llvm::isASCII(c) && !llvm::isAlnum(c)) c = '_';
  }
  return name.empty() || kKeywords.Contains(name) ? name + "_" : name;
}

std::string VariableName(const std::string& name) {
  return kUsedByTranslation.Contains(name) ? name + "_" : PythonName(name);
}

std::vector<const CXXConstructorDecl*> ConstructorsOf(const CXXRecordDecl& record) {
  std::vector<const CXXConstructorDecl*> found;
  for (const CXXConstructorDecl* each : record.ctors()) {
    if (!each->isImplicit() && !each->isDeleted() && !each->isCopyOrMoveConstructor())
      found.push_back(each);
  }
  return found;
}

std::string PythonNames::Fresh(const Decl* scope, const std::string& name) {
  std::string fresh = name;
  for (int n = 2; !taken_[scope].insert(fresh).second; ++n) fresh = name + "_" + std::to_string(n);
  return fresh;
}

const std::string& PythonNames::Global(const NamedDecl& declaration) {
  std::string& name = names_[declaration.getCanonicalDecl()];
  if (!name.empty()) return name;
  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  std::string wanted = record != nullptr ? ClassName(*record) : declaration.getNameAsString();
  const SourceManager& sources = declaration.getASTContext().getSourceManager();
  if (sources.isInMainFile(declaration.getCanonicalDecl()->getLocation())) wanted += suffix_;
  const auto* scope = dyn_cast<NamedDecl>(declaration.getDeclContext());
  if (scope != nullptr && (isa<CXXRecordDecl>(scope) || taken_[nullptr].contains(wanted)))
    wanted = scope->getNameAsString() + "_" + wanted;
  return name = Fresh(nullptr, VariableName(wanted));
}

const std::string& PythonNames::Method(const CXXMethodDecl& method) {
  const CXXRecordDecl& record = *method.getParent();
  if (method.size_overridden_methods() > 0) return Method(**method.begin_overridden_methods());
  const auto name_one = [&](const CXXMethodDecl& each) -> const std::string& {
    std::string& name = names_[each.getCanonicalDecl()];
    if (!name.empty()) return name;
    if (isa<CXXConstructorDecl>(each))
      return name = Fresh(&record, ConstructorsOf(record).size() > 1 ? "_build" : "__init__");
    return name = Fresh(&record, PythonName(each.getNameAsString()));
  };
  // Overloads are numbered as they are declared, whichever is asked for first.
  for (const CXXMethodDecl* each : record.methods()) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(each);
    if (each->getDeclName() == method.getDeclName() &&
        (constructor == nullptr || llvm::is_contained(ConstructorsOf(record), constructor)))
      name_one(*each);
  }
  return name_one(method);
}

std::string PythonNames::Live(const std::string& name) {
  std::string fresh = name;
  for (int n = 2; llvm::is_contained(live_, fresh); ++n) fresh = name + "_" + std::to_string(n);
  return live_.emplace_back(fresh);
}

const std::string& PythonNames::Declare(const ValueDecl& variable) {
  return names_[&variable] = Live(VariableName(variable.getNameAsString()));
}

const std::string& PythonNames::Local(const ValueDecl& variable) {
  const auto known = names_.find(&variable);
  return known != names_.end() ? known->second : Declare(variable);
}

}  // namespace irtool::helper
