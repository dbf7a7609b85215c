#include "ir/clang/consumers.h"

#include <clang/Basic/SourceManager.h>

#include "ir/clang/syntax.h"
#include "ir/support/words.h"

namespace irtool::helper {
namespace {

using namespace clang;
using cpp::Consumer;

// The same value again, as far as its consumer cares.
bool PassesOn(const Stmt& parent) {
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&parent))
    return construction->getConstructor()->isCopyOrMoveConstructor();
  return isa<ParenExpr, ImplicitCastExpr, FullExpr, MaterializeTemporaryExpr>(parent);
}

const MemberExpr* AsTensorMember(const Stmt* callee, std::string_view name) {
  const auto* member = dyn_cast_or_null<MemberExpr>(callee);
  const bool matches =
      member != nullptr && NameOf(*member) == name &&
      IsTensorMember(member->getBase()->getType(), member->getMemberDecl()->getDeclName());
  return matches ? member : nullptr;
}

}  // namespace

bool IsTensorMember(QualType receiver, DeclarationName name) {
  const CXXRecordDecl* record = RecordOf(receiver);
  if (record == nullptr || !record->hasDefinition()) return false;
  if (record->getQualifiedNameAsString() == "at::Tensor") return true;
  return record->lookup(name).empty() &&
         llvm::any_of(record->bases(), [&](const CXXBaseSpecifier& base) {
           return IsTensorMember(base.getType(), name);
         });
}

void ValueFlow::Add(const Stmt& statement) {
  if (const auto* reference = dyn_cast<DeclRefExpr>(&statement))
    references_.emplace(reference->getDecl(), reference);
  if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
    if (!declarations->isSingleDecl())
      sharing_a_type_.insert(declarations->decl_begin(), declarations->decl_end());
    return;  // An initialiser is found through its variable.
  }
  for (const Stmt* child : statement.children()) parents_.emplace(child, &statement);
}

void ValueFlow::Add(const VarDecl& variable) {
  initialised_.emplace(variable.getInit(), &variable);
}

Consumers ValueFlow::OfCall(const Expr& member) const {
  Consumers found;
  for (auto it = parents_.lower_bound({&member, nullptr});
       it != parents_.end() && it->first == &member; ++it) {
    Follow(*it->second, found);
  }
  return found;
}

void ValueFlow::Follow(const Stmt& value, Consumers& found) const {
  for (const auto& [init, variable] : llvm::make_range(initialised_.equal_range(&value)))
    FollowVariable(*variable, found);
  for (auto it = parents_.lower_bound({&value, nullptr});
       it != parents_.end() && it->first == &value; ++it) {
    FollowInto(*it->second, value, found);
  }
}

// An `auto` variable takes on the type of whatever replaces its initialiser.
void ValueFlow::FollowVariable(const VarDecl& variable, Consumers& found) const {
  const QualType type = variable.getType();
  const bool binds_temporary =
      !type->isLValueReferenceType() || type.getNonReferenceType().isConstQualified();
  if (sharing_a_type_.contains(&variable) || !variable.hasLocalStorage() ||
      type->getContainedAutoType() == nullptr || !binds_temporary) {
    found.kinds.insert(Consumer::kOther);
    return;
  }
  if (!variable.getASTContext().getSourceManager().isInSystemMacro(variable.getLocation()))
    found.variables.insert(variable.getNameAsString());
  for (const auto& [declared, reference] : llvm::make_range(references_.equal_range(&variable))) {
    const auto parent = parents_.lower_bound({reference, nullptr});
    // As in `decltype(t)`.
    if (parent == parents_.end() || parent->first != reference)
      found.kinds.insert(Consumer::kOther);
    Follow(*reference, found);
  }
}

void ValueFlow::FollowInto(const Stmt& parent, const Stmt& value, Consumers& found) const {
  if (isa<LambdaExpr>(parent)) return;  // A capture, whose uses are followed.
  if (PassesOn(parent)) return Follow(parent, found);
  Consumer kind = Consumer::kOther;
  const Stmt* callee = CalleeOf(parent);
  const std::string name = callee != nullptr ? NameOf(*callee) : "";
  if (const auto* member = dyn_cast<MemberExpr>(&parent)) {
    if (isa<CXXConversionDecl>(member->getMemberDecl())) kind = Consumer::kOptions;
    if (NameOf(*member) == "toScalarType" && OfCall(*member).kinds == std::set{Consumer::kOptions})
      kind = Consumer::kRetypedOptions;
  } else if (name == "scalar_type") {
    kind = Consumer::kDispatch;
  } else if (const MemberExpr* cast = AsTensorMember(callee, "toType")) {
    kind = Consumer::kCast;
    found.partner = cast->getMemberLoc();
  } else if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&parent);
             call != nullptr && Words{"operator== operator!="}.Contains(name)) {
    const Expr* other = call->getArg(call->getArg(0) == &value ? 1 : 0)->IgnoreParenImpCasts();
    if (const MemberExpr* partner = AsTensorMember(CalleeOf(*other), "type")) {
      kind = Consumer::kComparison;
      found.partner = partner->getMemberLoc();
    }
  } else if (Words{"operator<< str torchCheckMsgImpl AT_CHECK AT_WARN"}.Contains(name) &&
             !IsDeclaredOutsideLibraries(*callee)) {
    kind = Consumer::kPrinter;
  } else if (const auto* expression = dyn_cast<Expr>(&parent); expression != nullptr &&
                                                               expression->isTypeDependent() &&
                                                               !expression->containsErrors()) {
    kind = Consumer::kDependent;
  }
  found.kinds.insert(kind);
}

}  // namespace irtool::helper
