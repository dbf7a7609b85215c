// Literals, names and the other expressions that are neither operators nor calls.
#include "ir/clang/translate/expressions/expressions.h"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/JSON.h>

#include <charconv>

#include "ir/clang/syntax.h"
#include "ir/clang/translate/statements.h"
#include "ir/clang/translate/types.h"
#include "ir/support/words.h"

namespace irtool::helper {
namespace {

using namespace clang;

// A JSON string is a Python one.
std::string Quoted(StringRef bytes) {
  return llvm::formatv("{0}", llvm::json::Value(llvm::json::fixUTF8(bytes)));
}

std::optional<Python> Literal(const Expr& expression) {
  if (const auto* number = dyn_cast<IntegerLiteral>(&expression))
    return llvm::toString(number->getValue(), 10, /*Signed=*/false);
  if (const auto* number = dyn_cast<FloatingLiteral>(&expression)) {
    const double value = number->getValueAsApproximateDouble();
    char digits[32];
    char* end = number->getType()->isSpecificBuiltinType(BuiltinType::Float)
                    ? std::to_chars(digits, std::end(digits), static_cast<float>(value)).ptr
                    : std::to_chars(digits, std::end(digits), value).ptr;
    const std::string text(digits, end);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
  if (const auto* flag = dyn_cast<CXXBoolLiteralExpr>(&expression))
    return flag->getValue() ? "True" : "False";
  if (const auto* text = dyn_cast<clang::StringLiteral>(&expression))
    return Quoted(text->getBytes());
  if (const auto* letter = dyn_cast<CharacterLiteral>(&expression))
    return Quoted(std::string(1, static_cast<char>(letter->getValue())));
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(expression)) return "None";
  return std::nullopt;
}

}  // namespace

Python Expressions::Value(const Expr* expression) {
  if (expression == nullptr) return "unknown";
  if (const auto* cast = dyn_cast<CastExpr>(expression)) {
    const Python inner = Value(cast->getSubExpr());
    if (cast->getCastKind() == CK_FloatingToIntegral) return "int(" + inner.text + ")";
    if (cast->getCastKind() == CK_PointerToBoolean)
      return {inner.As(Precedence::kBitOr) + " is not None", Precedence::kComparison};
    const std::string wanted =
        isa<CXXDynamicCastExpr>(cast) ? agenda_.ClassOf(RecordOf(cast->getType())) : "";
    return wanted.empty() ? inner : IfInstance(inner, wanted);
  }
  if (const auto* group = dyn_cast<ParenExpr>(expression)) return Value(group->getSubExpr());
  if (const auto* full = dyn_cast<FullExpr>(expression)) return Value(full->getSubExpr());
  if (isa<MaterializeTemporaryExpr, CXXBindTemporaryExpr, CXXStdInitializerListExpr,
          SubstNonTypeTemplateParmExpr>(expression))
    return Value(cast<Expr>(*expression->child_begin()));
  if (const auto* usual = dyn_cast<CXXDefaultArgExpr>(expression)) return Value(usual->getExpr());
  if (const auto* usual = dyn_cast<CXXDefaultInitExpr>(expression)) return Value(usual->getExpr());

  if (std::optional<Python> literal = Literal(*expression)) return *literal;
  if (std::optional<Python> operation = Operator(*expression)) return *operation;
  if (isa<CXXThisExpr>(expression)) return "self";
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) return Reference(*name->getDecl());
  if (const auto* member = dyn_cast<MemberExpr>(expression)) return Member(*member);
  if (const auto* call = dyn_cast<CallExpr>(expression)) return Call(*call);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) return Conditional(*choice);
  if (const auto* lambda = dyn_cast<LambdaExpr>(expression)) return Lambda(*lambda);
  if (const auto* made = dyn_cast<CXXNewExpr>(expression)) return Value(made->getInitializer());
  if (const auto* made = dyn_cast<CXXConstructExpr>(expression)) {
    if (made->getConstructor()->isCopyOrMoveConstructor()) return Value(made->getArg(0));
    if (FamilyOf(made->getType()) == Family::kOptions)
      return "dict(" + Keywords(*made, false) + ")";
    return Construct(made->getType(), WrittenArguments(*made));
  }
  if (const auto* braces = dyn_cast<InitListExpr>(expression)) {
    const Operands items(braces->inits().begin(), braces->inits().end());
    const QualType type = braces->getType();
    const bool is_list = type.isNull() || type->isArrayType() || type->isVoidType();
    if (!is_list && braces->isSemanticForm() && braces->isTransparent()) return Value(items[0]);
    return is_list ? "[" + List(items) + "]" : Construct(type, items);
  }
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(expression))
    return Construct(expression->getType(), {});
  return Unknown(*expression);
}

std::string Expressions::List(const Operands& items) {
  std::vector<std::string> texts;
  for (const Expr* item : items) {
    if (item == nullptr || isa<CXXDefaultArgExpr>(item)) continue;
    texts.push_back(output_.BreakBefore(*item) + Value(item).text);
  }
  return llvm::join(texts, ", ");
}

Python Expressions::Unknown(const Stmt& expression) {
  Operands parts;
  for (const Stmt* child : expression.children()) parts.push_back(dyn_cast_or_null<Expr>(child));
  // A function that is not declared still has its name.
  const auto* callee = dyn_cast_or_null<UnresolvedLookupExpr>(CalleeOf(expression));
  const bool is_named = callee != nullptr && callee->getNumDecls() == 0;
  if (is_named) parts.erase(parts.begin());
  return (is_named ? PythonName(NameOf(*callee)) : "unknown") + "(" + List(parts) + ")";
}

Python Expressions::Reference(const ValueDecl& declared) {
  const auto* variable = dyn_cast<VarDecl>(&declared);
  if (isa<BindingDecl>(declared) || (variable != nullptr && variable->isLocalVarDeclOrParm()))
    return names_.Local(declared);
  const std::string name = declared.getNameAsString();
  if (const auto* constant = dyn_cast<EnumConstantDecl>(&declared)) {
    const bool is_number = !cast<EnumDecl>(declared.getDeclContext())->isScoped();
    return is_number ? llvm::toString(constant->getInitVal(), 10) : Quoted(name);
  }
  if (agenda_.Follows(declared)) return agenda_.Mention(declared);
  if (Words{"nullopt None"}.Contains(name)) return "None";
  if (name == "Ellipsis") return "...";
  if (name == "ignore") return "_";
  const std::string dotted = TorchName(declared);
  return dotted.empty() || !declared.getDeclName().isIdentifier() ? "unknown" : dotted;
}

Python Expressions::Member(const MemberExpr& member) {
  if (isa<VarDecl, EnumConstantDecl>(member.getMemberDecl()))
    return Reference(*member.getMemberDecl());
  const std::string name = PythonName(NameOf(member));
  const std::string object = Value(member.getBase()).As();
  const Family family = FamilyOf(member.getBase()->getType());
  if (family == Family::kRecord) return object + "[" + Quoted(name) + "]";
  if (family != Family::kTuple) return object + "." + name;
  return object + (name == "first" ? "[0]" : "[1]");
}

Python Expressions::Conditional(const ConditionalOperator& choice) {
  const Python test = Value(choice.getCond());
  const std::string result = names_.Temporary();
  std::vector<Python> values;
  std::vector<Lines> arms;
  for (const Expr* arm : {choice.getTrueExpr(), choice.getFalseExpr()}) {
    arms.push_back(output_.Indented([&] { values.push_back(Value(arm)); }));
  }
  if (arms[0].empty() && arms[1].empty()) {
    return {values[0].As(Precedence::kOr) + " if " + test.As(Precedence::kOr) + " else " +
                values[1].text,
            Precedence::kConditional};
  }
  for (size_t i = 0; i < 2; ++i) {
    llvm::append_range(arms[i],
                       output_.Indented([&] { output_.Emit(result + " = " + values[i].text); }));
    output_.EmitSuite(i == 0 ? "if " + test.text : "else", std::move(arms[i]));
  }
  return result;
}

Python Expressions::Lambda(const LambdaExpr& lambda) {
  std::vector<std::string> shared;
  for (const auto& [capture, value] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
    if (!capture.capturesVariable()) continue;
    if (lambda.isInitCapture(&capture)) {
      statements_.Declare(*cast<VarDecl>(capture.getCapturedVar()));
    } else if (capture.getCaptureKind() == LCK_ByRef) {
      shared.push_back(names_.Local(*capture.getCapturedVar()));
    }
  }
  const FunctionDecl* function = lambda.getCallOperator();
  if (const FunctionTemplateDecl* generic = lambda.getDependentCallOperator()) {
    for (const FunctionDecl* special : generic->specializations()) {
      if (special->hasBody()) function = special;
    }
  }
  const std::string name = names_.Temporary("lambda_");
  statements_.EmitFunction(name, *function, /*takes_self=*/false,
                           shared.empty() ? "" : "nonlocal " + llvm::join(shared, ", "));
  return name;
}

std::string Expressions::Hold(const Python& value) {
  const std::string name = names_.Temporary();
  output_.Emit(name + " = " + value.text);
  return name;
}

Python Expressions::IfInstance(const Python& value, const std::string& wanted) {
  return {value.As() + " if isinstance(" + value.text + ", " + wanted + ") else None",
          Precedence::kConditional};
}

}  // namespace irtool::helper
