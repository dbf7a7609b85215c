#include "ir/clang/uses.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Lex/Lexer.h>

#include "ir/clang/consumers.h"
#include "ir/clang/syntax.h"
#include "ir/support/words.h"

namespace irtool::helper {
namespace {

using namespace clang;
using cpp::Owner;

class UseCollector : public RecursiveASTVisitor<UseCollector> {
 public:
  UseCollector(ASTContext& context, const ProjectFiles& files, cpp::Unit& unit)
      : context_(context), files_(files), unit_(unit) {
    for (const Mention& mention : files.mentions()) {
      if (files.FileOf(mention.location) != nullptr) meanings_[mention.location];
    }
  }

  static bool shouldVisitTemplateInstantiations() { return true; }
  // A generic lambda's instantiations count as implicit.
  static bool shouldVisitImplicitCode() { return true; }

  bool TraverseDecl(Decl* declaration) {
    const auto* named = dyn_cast_or_null<TemplateDecl>(declaration);
    if (named != nullptr) templates_.push_back(named->getNameAsString());
    RecursiveASTVisitor::TraverseDecl(declaration);
    if (named != nullptr) templates_.pop_back();
    return true;
  }

  bool VisitNamedDecl(NamedDecl* named) {
    if (!named->isInvalidDecl() && !isa<UsingDecl, UsingShadowDecl>(named))
      unit_.declared.insert(named->getNameAsString());
    if (const auto* variable = dyn_cast<VarDecl>(named)) flow_.Add(*variable);
    if (const auto* function = dyn_cast<FunctionDecl>(named); function && function->hasBody()) {
      for (const ParmVarDecl* each : function->parameters()) AddLocal(*each, function->getEndLoc());
    }
    if (const auto* shadow = dyn_cast<UsingShadowDecl>(named)) {
      AddType(shadow->getLocation(), shadow);
    } else if (!isa<UsingDecl>(named)) {
      Add(named->getLocation(), {.owner = Owner::kOther});
    }
    return true;
  }

  bool VisitStmt(Stmt* statement) {
    flow_.Add(*statement);
    for (const Stmt* child : statement->children()) {
      const auto* declarations = dyn_cast_or_null<DeclStmt>(child);
      for (const Decl* each : declarations ? declarations->getDeclGroup() : DeclGroupRef()) {
        if (const auto* variable = dyn_cast<VarDecl>(each))
          AddLocal(*variable, statement->getEndLoc());
      }
    }
    if (const auto* callee = dyn_cast_or_null<OverloadExpr>(CalleeOf(*statement));
        callee != nullptr && cast<Expr>(statement)->containsErrors())
      unit_.broken_calls.insert(NameOf(*callee));
    if (const auto* member = dyn_cast<MemberExpr>(statement)) {
      AddMember(*member, member->getBase()->IgnoreImplicit()->getType(),
                member->getMemberNameInfo());
    } else if (const auto* overloaded = dyn_cast<UnresolvedMemberExpr>(statement)) {
      AddMember(*overloaded, overloaded->getBaseType(), overloaded->getMemberNameInfo());
    } else if (const auto* open = dyn_cast<CXXDependentScopeMemberExpr>(statement)) {
      const bool is_broken = !open->isImplicitAccess() && open->getBase()->containsErrors();
      if (!is_broken || RecordOf(open->getBaseType()) != nullptr)
        AddMember(*open, open->getBaseType(), open->getMemberNameInfo());
    } else if (const auto* reference = dyn_cast<DeclRefExpr>(statement)) {
      Add(reference->getLocation(), {.owner = Owner::kOther});
    }
    return true;
  }

  bool VisitTypeLoc(TypeLoc written) {
    const NamedDecl* declared = nullptr;
    if (const auto alias = written.getAs<TypedefTypeLoc>()) declared = alias.getTypedefNameDecl();
    if (const auto used = written.getAs<UsingTypeLoc>()) declared = used.getFoundDecl();
    if (const auto tag = written.getAs<TagTypeLoc>()) declared = tag.getDecl();
    if (declared != nullptr) AddType(written.getBeginLoc(), declared);
    if (const auto special = written.getAs<TemplateSpecializationTypeLoc>()) {
      AddType(special.getTemplateNameLoc(),
              special.getTypePtr()->getTemplateName().getAsTemplateDecl());
    }
    return true;
  }

  // A mention that is in no node is a use too: Clang dropped the code around it.
  void Report() {
    for (const Mention& mention : files_.mentions()) {
      const auto found = meanings_.find(mention.location);
      if (found != meanings_.end() && found->second.empty()) Recover(mention);
    }
    for (auto& [location, meanings] : meanings_) {
      if (meanings.empty()) meanings.emplace_back();
      for (auto& [use, member] : meanings) {
        use.offset = files_.OffsetOf(location);
        use.generics.merge(MacrosAround(location));
        const Consumers consumers = member != nullptr ? flow_.OfCall(*member) : Consumers();
        use.consumers = consumers.kinds;
        if (meanings.size() > 1) use.consumers.erase(cpp::Consumer::kDependent);
        use.generics.insert(consumers.variables.begin(), consumers.variables.end());
        if (files_.FileOf(consumers.partner) == files_.FileOf(location))
          use.partner = files_.OffsetOf(consumers.partner);
        files_.FileOf(location)->uses.insert(use);
      }
    }
  }

 private:
  void Add(SourceLocation location, cpp::Use use, const Expr* member = nullptr) {
    const auto found = meanings_.find(location);
    if (found != meanings_.end()) found->second.emplace_back(std::move(use), member);
  }

  void AddMember(const Expr& member, QualType receiver, const DeclarationNameInfo& name) {
    if (!meanings_.contains(name.getLoc())) return;
    if (IsTensorMember(receiver, name.getName())) {
      Add(name.getLoc(), {.owner = Owner::kTorch, .generics = AliasesIn(receiver)}, &member);
    } else if (receiver->isDependentType()) {
      Add(name.getLoc(),
          {.owner = Owner::kDependent, .generics = {templates_.begin(), templates_.end()}});
    } else {
      const QualType object = receiver->isPointerType() ? receiver->getPointeeType() : receiver;
      Add(name.getLoc(), {.owner = Owner::kOther,
                          .type = object.getCanonicalType().getUnqualifiedType().getAsString(
                              context_.getPrintingPolicy())});
    }
  }

  std::set<std::string> AliasesIn(QualType type) const {
    std::set<std::string> names;
    for (QualType next; !type.isNull(); type = next != type ? next : type->getPointeeType()) {
      const NamedDecl* alias = nullptr;
      if (const auto* defined = dyn_cast<TypedefType>(type)) alias = defined->getDecl();
      if (const auto* used = dyn_cast<UsingType>(type)) alias = used->getFoundDecl();
      if (alias != nullptr && files_.Owns(*alias)) names.insert("=" + alias->getNameAsString());
      next = type.getSingleStepDesugaredType(context_);
    }
    return names;
  }

  void AddLocal(const VarDecl& variable, SourceLocation end_of_scope) {
    locals_.emplace(variable.getIdentifier(), std::pair(&variable, end_of_scope));
  }

  // One undeclared name, as of CUDA's libraries, makes Clang drop a whole statement. A receiver
  // that is a local variable still has its declared type.
  void Recover(const Mention& mention) {
    const SourceManager& sources = files_.sources();
    std::optional<cpp::Use> use;
    for (const auto& [name, local] : llvm::make_range(locals_.equal_range(mention.receiver))) {
      const auto [variable, end] = local;
      if (name == nullptr || end.isInvalid() ||
          !sources.isPointWithin(mention.location, variable->getLocation(), end))
        continue;
      const QualType type = variable->getType().getNonReferenceType();
      if (!IsTensorMember(type, mention.name)) return;
      use = {.owner = Owner::kTorch, .generics = AliasesIn(type)};
    }
    if (use) Add(mention.location, *use);
  }

  void AddType(SourceLocation location, const NamedDecl* declared) {
    // The type of a lambda's capture is placed at the variable's name.
    if (declared == nullptr || !meanings_.contains(location) ||
        !llvm::StringRef(files_.sources().getCharacterData(location))
             .starts_with(declared->getNameAsString()))
      return;
    const std::string name = declared->getUnderlyingDecl()->getQualifiedNameAsString();
    const bool is_torch =
        !files_.Owns(*declared->getUnderlyingDecl()) && Words{"at:: c10::"}.HasPrefixOf(name);
    Add(location, {.owner = is_torch ? Owner::kTorch : Owner::kOther, .type = name});
  }

  // The macro whose body spells the token, and those that expand that one.
  std::set<std::string> MacrosAround(SourceLocation location) const {
    const SourceManager& sources = files_.sources();
    std::set<std::string> names;
    while (location.isMacroID()) {
      if (!sources.isMacroArgExpansion(location) && files_.FileOf(location) != nullptr)
        names.insert(Lexer::getImmediateMacroName(location, sources, context_.getLangOpts()).str());
      location = sources.getImmediateMacroCallerLoc(location);
    }
    return names;
  }

  ASTContext& context_;
  const ProjectFiles& files_;
  cpp::Unit& unit_;
  ValueFlow flow_;
  std::vector<std::string> templates_;
  std::multimap<const IdentifierInfo*, std::pair<const VarDecl*, SourceLocation>> locals_;
  std::map<SourceLocation, std::vector<std::pair<cpp::Use, const Expr*>>> meanings_;
};

}  // namespace

void CollectUses(ASTContext& context, const ProjectFiles& files, cpp::Unit& unit) {
  UseCollector collector(context, files, unit);
  // The others would have to be read from the precompiled header.
  for (Decl* declaration : context.getTranslationUnitDecl()->noload_decls()) {
    if (files.Owns(*declaration)) collector.TraverseDecl(declaration);
  }
  collector.Report();
}

}  // namespace irtool::helper
