// Finds what the project declares, and defines its functions, constants and aliases.
#include "ir/clang/translate/definitions.h"

#include <clang/Sema/Sema.h>

#include "ir/clang/syntax.h"
#include "ir/clang/translate/translate.h"
#include "ir/clang/translate/types.h"

namespace irtool::helper {

using namespace clang;

std::vector<cpp::Definition> Translate(Sema& sema, const ProjectFiles& files,
                                       const std::string& suffix) {
  return Definitions(sema, files, suffix).Run();
}

std::vector<cpp::Definition> Definitions::Run() {
  for (const Decl* each : sema_.getASTContext().getTranslationUnitDecl()->noload_decls())
    Discover(*each);
  while (const NamedDecl* next = agenda_.Next()) DefineGlobal(*next);
  return output_.TakeDefinitions();
}

void Definitions::Discover(const Decl& declaration) {
  if (!agenda_.Follows(declaration) || declaration.isImplicit()) return;
  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
    for (const Decl* inner : cast<DeclContext>(declaration).noload_decls()) Discover(*inner);
  } else if (const auto* generic = dyn_cast<ClassTemplateDecl>(&declaration)) {
    for (const Decl* special : generic->specializations()) Discover(*special);
    agenda_.Add(*generic);
  } else if (declaration.isTemplated() || isa<CXXMethodDecl>(declaration)) {
    return;
  } else if (isa<TypedefNameDecl>(declaration) || FamilyOf(record) == Family::kHolder) {
    agenda_.Add(cast<NamedDecl>(declaration));
  } else if (isa<FunctionDecl, VarDecl>(declaration) || (record && record->hasDefinition())) {
    agenda_.Mention(cast<NamedDecl>(declaration));
  }
}

void Definitions::Define(const std::string& owner, const std::string& name, SourceRange range,
                         llvm::function_ref<void()> work) {
  output_.BeginDefinition({owner, name});
  output_.MoveTo(range);
  work();
  names_.CloseScope(0);
  output_.EndDefinition();
}

void Definitions::DefineGlobal(const NamedDecl& declaration) {
  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  const auto* alias = dyn_cast<TypedefNameDecl>(&declaration);
  if (alias != nullptr || FamilyOf(record) == Family::kHolder) {
    // Code mentions the class itself, so only the user needs this name.
    const std::string name = VariableName(declaration.getNameAsString());
    const QualType type = sema_.getASTContext().getTypeDeclType(cast<TypeDecl>(&declaration));
    if (!sema_.isCompleteType(declaration.getLocation(), type)) return;
    const CXXRecordDecl* target = type->getAsCXXRecordDecl();
    if (FamilyOf(target) == Family::kHolder) target = RecordOf(ElementOf(target));
    if (target == nullptr || !agenda_.Follows(*target)) return;
    names_.Global(*target);
    if (names_.Take(name))
      Define("", name, declaration.getLocation(),
             [&] { output_.Emit(name + " = " + agenda_.ClassOf(target)); });
  } else if (isa<ClassTemplateDecl>(declaration)) {
    const std::string name = declaration.getNameAsString();
    output_.BeginDefinition(
        {.name = name,
         .is_defined = false,
         .problem = "`" + name + "` is a template: give its arguments, as in `" + name + "<...>`"});
    output_.EndDefinition();
  } else if (record != nullptr) {
    const QualType type = sema_.getASTContext().getRecordType(record);
    if (sema_.isCompleteType(record->getLocation(), type)) DefineClass(*record->getDefinition());
  } else if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    DefineFunction("", names_.Global(declaration), *function);
  } else if (const auto* variable = dyn_cast<VarDecl>(&declaration)) {
    const std::string& name = names_.Global(declaration);
    // Any function may have changed a variable by the time that the network runs.
    const bool is_constant = variable->getType().isConstant(sema_.getASTContext());
    const Expr* value = variable->getAnyInitializer();
    Define("", name, variable->getLocation(), [&] {
      output_.Emit(name + " = " + (is_constant ? expressions_.Value(value).text : "unknown"));
      output_.definition().is_defined = value != nullptr || !is_constant;
    });
  }
}

void Definitions::DefineFunction(const std::string& owner, const std::string& name,
                                 const FunctionDecl& declared) {
  // A template's member has no body until it is called, and torch's skipped bodies call most.
  if (declared.isTemplateInstantiation() && !declared.isDefined()) {
    sema_.InstantiateFunctionDefinition(declared.getLocation(),
                                        const_cast<FunctionDecl*>(&declared),
                                        /*Recursive=*/true);
  }
  const FunctionDecl* function = declared.getDefinition();
  if (declared.isExplicitlyDefaulted()) function = &declared;
  Define(owner, name, (function != nullptr ? function : &declared)->getSourceRange(), [&] {
    if (function != nullptr) {
      output_.FlagErrorsIn(function->getSourceRange());
      return statements_.EmitFunction(name, *function, !owner.empty());
    }
    output_.Emit("");
    output_.Flag(declared.getLocation(), "declares `" + declared.getQualifiedNameAsString() +
                                             "`, whose body was not found");
    output_.definition().is_defined = false;
  });
  if (!ConcernsNetworks(declared)) output_.definition().problem.clear();
}

}  // namespace irtool::helper
