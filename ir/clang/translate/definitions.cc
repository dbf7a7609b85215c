// Finds what the project declares, and defines its functions, constants and aliases.
#include <clang/Sema/Sema.h>

#include "ir/clang/translate/translate.h"
#include "ir/clang/translate/translator.h"

namespace irtool::helper {

using namespace clang;

std::vector<cpp::Definition> Translate(Sema& sema, const ProjectFiles& files,
                                       const std::string& suffix) {
  return Translator(sema, files, suffix).Run();
}

std::vector<cpp::Definition> Translator::Run() {
  for (const Decl* each : sema_.getASTContext().getTranslationUnitDecl()->noload_decls())
    Discover(*each);
  for (; !pending_.empty(); pending_.pop_front()) DefineGlobal(*pending_.front());
  return std::move(definitions_);
}

// A class template that is no layer is a library in all but name, such as a vendored JSON parser.
bool Translator::Follows(const Decl& declaration) const {
  for (const Decl* scope = &declaration; scope != nullptr;
       scope = dyn_cast_or_null<CXXRecordDecl>(scope->getDeclContext())) {
    const auto* special = dyn_cast<ClassTemplateSpecializationDecl>(scope);
    const Family family = special != nullptr ? FamilyOf(special) : Family::kModule;
    if (family != Family::kModule && family != Family::kHolder) return false;
  }
  return files_.Owns(declaration);
}

void Translator::Discover(const Decl& declaration) {
  if (!Follows(declaration) || declaration.isImplicit()) return;
  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
    for (const Decl* inner : cast<DeclContext>(declaration).noload_decls()) Discover(*inner);
  } else if (const auto* generic = dyn_cast<ClassTemplateDecl>(&declaration)) {
    for (const Decl* special : generic->specializations()) Discover(*special);
    pending_.push_back(generic);
  } else if (declaration.isTemplated() || isa<CXXMethodDecl>(declaration)) {
    return;
  } else if (isa<TypedefNameDecl>(declaration) || FamilyOf(record) == Family::kHolder) {
    pending_.push_back(cast<NamedDecl>(&declaration));
  } else if (isa<FunctionDecl, VarDecl>(declaration) || (record && record->hasDefinition())) {
    Mention(cast<NamedDecl>(declaration));
  }
}

std::string Translator::Mention(const NamedDecl& declaration) {
  if (queued_.insert(declaration.getCanonicalDecl()).second) pending_.push_back(&declaration);
  const std::string& name = names_.Global(declaration);
  if (!definitions_.empty()) definitions_.back().mentions.insert(name);
  return name;
}

std::string Translator::MentionMethod(const CXXMethodDecl& method) {
  definitions_.back().mentions.insert("." + names_.Method(method));
  return names_.Method(method);
}

void Translator::Define(const std::string& owner, const std::string& name, SourceRange range,
                        llvm::function_ref<void()> work) {
  definitions_.push_back({owner, name});
  place_ = range;
  work();
  names_.CloseScope(0);
  definitions_.back().lines = std::exchange(lines_, {});
}

void Translator::DefineGlobal(const NamedDecl& declaration) {
  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  const auto* alias = dyn_cast<TypedefNameDecl>(&declaration);
  if (alias != nullptr || FamilyOf(record) == Family::kHolder) {
    // Code mentions the class itself, so only the user needs this name.
    const std::string name = VariableName(declaration.getNameAsString());
    const QualType type = sema_.getASTContext().getTypeDeclType(cast<TypeDecl>(&declaration));
    if (!sema_.isCompleteType(declaration.getLocation(), type)) return;
    const CXXRecordDecl* target = type->getAsCXXRecordDecl();
    if (FamilyOf(target) == Family::kHolder) target = RecordOf(ElementOf(target));
    if (target == nullptr || !Follows(*target)) return;
    names_.Global(*target);
    if (names_.Take(name))
      Define("", name, declaration.getLocation(), [&] { Emit(name + " = " + ClassOf(target)); });
  } else if (isa<ClassTemplateDecl>(declaration)) {
    const std::string name = declaration.getNameAsString();
    definitions_.push_back(
        {.name = name,
         .is_defined = false,
         .problem = "`" + name + "` is a template: give its arguments, as in `" + name + "<...>`"});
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
      Emit(name + " = " + (is_constant ? Value(value).text : "unknown"));
      definitions_.back().is_defined = value != nullptr || !is_constant;
    });
  }
}

void Translator::DefineFunction(const std::string& owner, const std::string& name,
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
      FlagErrorsIn(function->getSourceRange());
      return EmitFunction(name, *function, !owner.empty());
    }
    Emit("");
    Flag(declared.getLocation(),
         "declares `" + declared.getQualifiedNameAsString() + "`, whose body was not found");
    definitions_.back().is_defined = false;
  });
  if (!ConcernsNetworks(declared)) definitions_.back().problem.clear();
}

void Translator::EmitFunction(const std::string& name, const FunctionDecl& function,
                              bool takes_self, const std::string& first_line) {
  const size_t scope = names_.OpenScope();
  std::vector<std::string> parameters(takes_self ? 1 : 0, "self");
  bool has_defaults = false;
  for (const ParmVarDecl* parameter : function.parameters()) {
    const Expr* otherwise = parameter->hasUninstantiatedDefaultArg()
                                ? parameter->getUninstantiatedDefaultArg()
                                : parameter->getInit();
    has_defaults |= otherwise != nullptr;
    parameters.push_back(names_.Declare(*parameter));
    if (has_defaults) parameters.back() += "=" + Value(otherwise).text;
  }
  std::vector<const Expr*> steps = std::exchange(steps_, {});
  EmitSuite("def " + name + "(" + llvm::join(parameters, ", ") + ")", Indented([&] {
              if (!first_line.empty()) Emit(first_line);
              if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
                EmitInitialisers(*constructor->getParent(), constructor);
              Statement(function.getBody());
            }));
  steps_ = std::move(steps);
  names_.CloseScope(scope);
}

}  // namespace irtool::helper
