#include "ir/clang/syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include "ir/support/words.h"

namespace irtool::helper {

using namespace clang;

const Stmt* CalleeOf(const Stmt& call) {
  const Expr* callee = nullptr;
  if (const auto* sound = dyn_cast<CallExpr>(&call)) callee = sound->getCallee();
  if (const auto* broken = dyn_cast<RecoveryExpr>(&call);
      broken && !broken->subExpressions().empty())
    callee = broken->subExpressions()[0];
  return callee != nullptr ? callee->IgnoreParenImpCasts() : nullptr;
}

std::string NameOf(const Stmt& reference) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&reference))
    return name->getNameInfo().getAsString();
  if (const auto* name = dyn_cast<OverloadExpr>(&reference)) return name->getName().getAsString();
  if (const auto* name = dyn_cast<MemberExpr>(&reference))
    return name->getMemberNameInfo().getAsString();
  if (const auto* name = dyn_cast<CXXDependentScopeMemberExpr>(&reference))
    return name->getMember().getAsString();
  return {};
}

bool IsDeclaredOutsideLibraries(const Stmt& reference) {
  const auto* expression = dyn_cast<Expr>(&reference);
  const Decl* declared = expression != nullptr ? expression->getReferencedDeclOfCallee() : nullptr;
  return declared != nullptr &&
         !declared->getASTContext().getSourceManager().isInSystemHeader(declared->getLocation());
}

bool Operation::Writes() const {
  return Words{"= += -= *= /= %= &= |= ^= <<= >>= ++ --"}.Contains(sign);
}

Operation OperationOf(const Expr& expression) {
  if (const auto* binary = dyn_cast<BinaryOperator>(&expression))
    return {binary->getOpcodeStr().str(), {binary->getLHS(), binary->getRHS()}};
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&expression))
    return {rewritten->getOpcodeStr().str(), {rewritten->getLHS(), rewritten->getRHS()}};
  if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) {
    return {UnaryOperator::getOpcodeStr(unary->getOpcode()).str(),
            {unary->getSubExpr()},
            unary->isPostfix()};
  }
  if (const auto* item = dyn_cast<ArraySubscriptExpr>(&expression))
    return {"[]", {item->getBase(), item->getIdx()}};
  const auto* call = dyn_cast<CXXOperatorCallExpr>(&expression);
  if (call == nullptr) return {};
  const std::string sign = getOperatorSpelling(call->getOperator());
  return {sign,
          {call->getArgs(), call->getArgs() + call->getNumArgs()},
          call->getNumArgs() == 2 && Words{"++ --"}.Contains(sign)};
}

const CXXRecordDecl* RecordOf(QualType type) {
  if (type.isNull()) return nullptr;
  const CXXRecordDecl* pointee = type->getPointeeCXXRecordDecl();
  return pointee != nullptr ? pointee : type->getAsCXXRecordDecl();
}

const Expr& Bare(const Expr& expression) {
  const Expr* inner = expression.IgnoreParens()->IgnoreImplicit();
  const auto* copy = dyn_cast<CXXConstructExpr>(inner);
  if (copy != nullptr && copy->getConstructor()->isCopyOrMoveConstructor()) inner = copy->getArg(0);
  if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(inner)) inner = list->getSubExpr();
  return inner == &expression ? expression : Bare(*inner);
}

}  // namespace irtool::helper
