// Loops. One that counts or iterates becomes a `for`, whose passes the tracer can tell apart.
#include "ir/clang/syntax.h"
#include "ir/clang/translate/statements.h"
#include "ir/clang/translate/types.h"
#include "ir/support/words.h"

namespace irtool::helper {
namespace {

using namespace clang;

bool IsVariable(const Expr& expression, const VarDecl& variable) {
  const auto* reference = dyn_cast<DeclRefExpr>(&Bare(expression));
  return reference != nullptr && reference->getDecl() == &variable;
}

bool Changes(const Stmt* code, const VarDecl& variable) {
  const auto* expression = dyn_cast_or_null<Expr>(code);
  const Operation operation = expression != nullptr ? OperationOf(*expression) : Operation();
  if (operation.Writes() && IsVariable(*operation.operands[0], variable)) return true;
  return code != nullptr && llvm::any_of(code->children(), [&](const Stmt* child) {
           return Changes(child, variable);
         });
}

}  // namespace

void Statements::EmitLoop(const std::string& head, const Stmt* body) {
  steps_.push_back(nullptr);
  output_.EmitSuite(head, Suite(body));
  steps_.pop_back();
}

// `for (int i = a; i < b; i += c)`, or `for (auto it = v.begin(); it != v.end(); ++it)`.
bool Statements::CountingLoop(const ForStmt& loop) {
  const auto* declared = dyn_cast_or_null<DeclStmt>(loop.getInit());
  const auto* counter =
      declared && declared->isSingleDecl() ? dyn_cast<VarDecl>(declared->getSingleDecl()) : nullptr;
  if (!counter || !counter->hasInit() || !loop.getCond() || !loop.getInc()) return false;
  const Operation test = OperationOf(Bare(*loop.getCond()));
  const Operation step = OperationOf(Bare(*loop.getInc()));
  if (!Words{"< <= > >= !="}.Contains(test.sign)) return false;
  const Operation offset = OperationOf(Bare(*test.operands[0]));  // As in `i + 1 < size`.
  const bool has_offset = offset.sign == "+" && offset.operands.size() == 2;
  if (!Words{"++ -- += -="}.Contains(step.sign) ||
      !IsVariable(*(has_offset ? offset : test).operands[0], *counter) ||
      !IsVariable(*step.operands[0], *counter) || Changes(loop.getBody(), *counter))
    return false;

  std::string items;
  if (counter->getType()->isIntegerType()) {
    const bool descends = step.sign[0] == '-';
    const std::string start = expressions_.Value(counter->getInit()).text;
    const Python bound =
        has_offset ? expressions_.Binary("-", *test.operands[1], *offset.operands[1], true)
                   : expressions_.Value(test.operands[1]);
    const std::string stride =
        step.sign[1] == '=' ? expressions_.Value(step.operands[1]).As() : "1";
    items = test.sign == "<=" || test.sign == ">="
                ? bound.As(Precedence::kSum) + (descends ? " - 1" : " + 1")
                : bound.text;
    const bool has_stride = descends || stride != "1";
    if (has_stride) items += (descends ? ", -" : ", ") + stride;
    items = "range(" + (start == "0" && !has_stride ? "" : start + ", ") + items + ")";
  } else {
    const auto* first = dyn_cast<CXXMemberCallExpr>(&Bare(*counter->getInit()));
    const auto* last = dyn_cast<CXXMemberCallExpr>(&Bare(*test.operands[1]));
    if (!first || !last || has_offset || step.sign != "++" ||
        !NameOf(*CalleeOf(*first)).ends_with("begin") || !NameOf(*CalleeOf(*last)).ends_with("end"))
      return false;
    items = expressions_.Value(first->getImplicitObjectArgument()).As();
    if (FamilyOf(first->getObjectType()) == Family::kMap) items += ".items()";
    if (NameOf(*CalleeOf(*first)).ends_with("rbegin")) items = "reversed(" + items + ")";
  }
  EmitLoop("for " + names_.Declare(*counter) + " in " + items, loop.getBody());
  return true;
}

void Statements::RangeLoop(const CXXForRangeStmt& loop) {
  Statement(loop.getInit());
  const Expr* range = loop.getRangeInit();
  std::string items = expressions_.Value(range).As();
  const CXXRecordDecl* record = range != nullptr ? RecordOf(range->getType()) : nullptr;
  // `named_children()` gives its pairs in Python too.
  if ((FamilyOf(record) == Family::kMap && !isa<CXXMemberCallExpr>(Bare(*range))) ||
      (record != nullptr && record->getName() == "ModuleDictImpl"))
    items += ".items()";
  std::vector<std::string> targets;
  if (const auto* parts = dyn_cast<DecompositionDecl>(loop.getLoopVariable())) {
    for (const BindingDecl* part : parts->bindings()) targets.push_back(names_.Declare(*part));
  } else {
    targets.push_back(names_.Declare(*loop.getLoopVariable()));
  }
  EmitLoop("for " + llvm::join(targets, ", ") + " in " + items, loop.getBody());
}

void Statements::Loop(const Expr* test, const Stmt* body, const Expr* step, bool tests_last) {
  std::string condition = "True";
  Lines check = output_.Indented([&] {
    if (test != nullptr) condition = expressions_.Value(test).As(Precedence::kNot);
  });
  steps_.push_back(step);
  Lines lines = output_.Indented([&] {
    Statement(body);
    Statement(step);
  });
  steps_.pop_back();
  if (check.empty() && !tests_last)
    return output_.EmitSuite("while " + condition, std::move(lines));
  llvm::append_range(check,
                     output_.Indented([&] { output_.Emit("if not " + condition + ": break"); }));
  lines.insert(tests_last ? lines.end() : lines.begin(), check.begin(), check.end());
  output_.EmitSuite("while True", std::move(lines));
}

}  // namespace irtool::helper
