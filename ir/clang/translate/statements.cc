// Statements other than loops.
#include "ir/clang/translate/statements.h"

#include <clang/Lex/Lexer.h>
#include <clang/Sema/Sema.h>

#include "ir/clang/syntax.h"
#include "ir/clang/translate/types.h"

namespace irtool::helper {
namespace {

using namespace clang;

// The library macro that wrote the whole statement, such as TORCH_CHECK; else empty.
StringRef LibraryMacroOf(const Stmt& statement, const ProjectFiles& files,
                         const LangOptions& language) {
  const SourceManager& sources = files.sources();
  SourceLocation location = statement.getBeginLoc();
  StringRef name;
  for (; location.isMacroID() && files.FileOf(location) == nullptr;
       location = sources.getImmediateMacroCallerLoc(location)) {
    name = Lexer::getImmediateMacroName(location, sources, language);
  }
  return name;
}

bool HasJump(const Stmt* code) {
  return code != nullptr &&
         (isa<BreakStmt, ContinueStmt>(code) || llvm::any_of(code->children(), HasJump));
}

bool LeavesSwitch(const Stmt& statement) {
  if (const auto* block = dyn_cast<CompoundStmt>(&statement))
    return !block->body_empty() && LeavesSwitch(*block->body_back());
  const auto* expression = dyn_cast<Expr>(&statement);
  return isa<BreakStmt, ReturnStmt, ContinueStmt>(statement) ||
         (expression != nullptr && isa<CXXThrowExpr>(Bare(*expression)));
}

}  // namespace

Lines Statements::Suite(const Stmt* body) {
  return output_.Indented([&] { Statement(body); });
}

void Statements::Statement(const Stmt* statement) {
  if (statement == nullptr) return;
  output_.MoveTo(statement->getSourceRange());
  const StringRef macro = LibraryMacroOf(*statement, files_, sema_.getLangOpts());
  if (macro == "AT_ERROR") return output_.Emit("raise unknown");
  if (macro.contains("CHECK") || macro.contains_insensitive("assert") || macro.contains("WARN"))
    return;
  if (const auto* expression = dyn_cast<Expr>(statement)) return expressions_.Effect(*expression);
  if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* each : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(each)) Declare(*variable);
    }
    return;
  }

  const size_t scope = names_.OpenScope();
  if (const auto* result = dyn_cast<ReturnStmt>(statement)) {
    output_.Emit(result->getRetValue() ? "return " + expressions_.Value(result->getRetValue()).text
                                       : "return");
  } else if (const auto* choice = dyn_cast<IfStmt>(statement)) {
    If(*choice);
  } else if (const auto* cases = dyn_cast<SwitchStmt>(statement)) {
    Switch(*cases);
  } else if (const auto* attempt = dyn_cast<CXXTryStmt>(statement)) {
    Try(*attempt);
  } else if (const auto* loop = dyn_cast<ForStmt>(statement)) {
    if (!CountingLoop(*loop)) {
      Statement(loop->getInit());
      Loop(loop->getCond(), loop->getBody(), loop->getInc(), /*tests_last=*/false);
    }
  } else if (const auto* each = dyn_cast<CXXForRangeStmt>(statement)) {
    RangeLoop(*each);
  } else if (const auto* repeat = dyn_cast<WhileStmt>(statement)) {
    Loop(repeat->getCond(), repeat->getBody(), nullptr, /*tests_last=*/false);
  } else if (const auto* once = dyn_cast<DoStmt>(statement)) {
    // `do { ... } while (false)` is a block.
    const std::optional<llvm::APSInt> again =
        once->getCond()->isValueDependent()
            ? std::nullopt
            : once->getCond()->getIntegerConstantExpr(sema_.getASTContext());
    const bool is_block = again && again->isZero() && !HasJump(once->getBody());
    is_block ? Statement(once->getBody())
             : Loop(once->getCond(), once->getBody(), nullptr, /*tests_last=*/true);
  } else if (isa<BreakStmt, ContinueStmt>(statement)) {
    if (isa<ContinueStmt>(statement) && !steps_.empty()) Statement(steps_.back());
    output_.Emit(isa<BreakStmt>(statement) ? "break" : "continue");
  } else if (isa<GotoStmt>(statement)) {
    output_.Flag(statement->getBeginLoc(), "has a `goto`, which is not followed");
  } else {
    for (const Stmt* child : statement->children()) Statement(child);
  }
  names_.CloseScope(scope);
}

void Statements::Declare(const VarDecl& variable) {
  const Expr* given = variable.getInit();
  std::string value = given != nullptr || variable.isInvalidDecl()
                          ? expressions_.Value(given).text
                          : expressions_.DefaultOf(variable.getType()).text;
  // Python would share the list or the record.
  const CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  if (given != nullptr && record != nullptr && isa<DeclRefExpr, MemberExpr>(Bare(*given)) &&
      (FamilyOf(record) == Family::kList || FamilyOf(record) == Family::kRecord ||
       (FamilyOf(record) == Family::kOther && agenda_.Follows(*record) && !record->isLambda())))
    value = "copy.copy(" + value + ")";

  std::string target;
  if (const auto* parts = dyn_cast<DecompositionDecl>(&variable)) {
    for (const BindingDecl* part : parts->bindings()) target += names_.Declare(*part) + ", ";
  } else {
    target = names_.Declare(variable);
  }
  output_.Emit(target + " = " + value);
}

void Statements::If(const IfStmt& statement) {
  Statement(statement.getInit());
  Statement(statement.getConditionVariableDeclStmt());
  output_.MoveTo(statement.getSourceRange());
  const std::string test = expressions_.Value(statement.getCond()).text;
  output_.EmitSuite("if " + test, Suite(statement.getThen()));
  if (statement.getElse() == nullptr) return;
  Lines rest = Suite(statement.getElse());
  if (!isa<IfStmt>(statement.getElse()) || rest.empty() || !rest[0].text.starts_with(" if "))
    return output_.EmitSuite("else", std::move(rest));
  rest[0].text.insert(1, "el");
  output_.EmitDedented(std::move(rest));
}

// Each run of labels becomes an arm, with all that it falls through to.
void Statements::Switch(const SwitchStmt& statement) {
  Statement(statement.getInit());
  Statement(statement.getConditionVariableDeclStmt());
  const Python subject = expressions_.Value(statement.getCond());
  std::vector<const Stmt*> body;
  std::map<size_t, std::vector<std::string>> tests;  // By where the arm starts.
  std::optional<size_t> otherwise;
  for (const Stmt* each : statement.getBody()->children()) {
    for (; isa_and_nonnull<SwitchCase>(each); each = cast<SwitchCase>(each)->getSubStmt()) {
      const auto* label = dyn_cast<CaseStmt>(each);
      if (label == nullptr) otherwise = body.size();
      if (label != nullptr)
        tests[body.size()].push_back(subject.As(Precedence::kBitOr) +
                                     " == " + expressions_.Value(label->getLHS()).As());
    }
    if (each != nullptr) body.push_back(each);
  }
  const auto arm = [&](size_t start) {
    Lines lines = output_.Indented([&] {
      for (size_t i = start; i < body.size() && (i == start || !LeavesSwitch(*body[i - 1])); ++i)
        Statement(body[i]);
    });
    if (!lines.empty() && lines.back().text == " break") lines.pop_back();
    if (llvm::any_of(lines, [](const cpp::Line& line) { return line.text == "  break"; }))
      output_.Flag(statement.getBeginLoc(), "leaves a `switch` early, which is not followed");
    return lines;
  };
  std::string keyword = "if ";
  for (const auto& [start, any] : tests)
    output_.EmitSuite(std::exchange(keyword, "elif ") + llvm::join(any, " or "), arm(start));
  if (otherwise) output_.EmitSuite(tests.empty() ? "if True" : "else", arm(*otherwise));
}

void Statements::Try(const CXXTryStmt& statement) {
  output_.EmitSuite("try", Suite(statement.getTryBlock()));
  for (unsigned i = 0; i < statement.getNumHandlers(); ++i)
    output_.EmitSuite("except Exception", Suite(statement.getHandler(i)->getHandlerBlock()));
}

}  // namespace irtool::helper
