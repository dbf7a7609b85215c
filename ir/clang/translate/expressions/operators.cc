// Operators, built in or overloaded. Python has no assignment inside an expression, so one becomes
// a statement before it.
#include "ir/clang/syntax.h"
#include "ir/clang/translate/expressions/expressions.h"
#include "ir/clang/translate/types.h"
#include "ir/support/words.h"

namespace irtool::helper {
namespace {

using namespace clang;

struct Sign {
  Words written;
  Precedence precedence;
  std::string_view python;  // Empty if it is the same.
};

constexpr Sign kSigns[] = {
    {{"||"}, Precedence::kOr, "or"},
    {{"&&"}, Precedence::kAnd, "and"},
    {{"== != < <= > >="}, Precedence::kComparison},
    {{"|"}, Precedence::kBitOr},
    {{"^"}, Precedence::kBitXor},
    {{"&"}, Precedence::kBitAnd},
    {{"<< >>"}, Precedence::kShift},
    {{"+ -"}, Precedence::kSum},
    {{"* / %"}, Precedence::kProduct},
};

// The variable under `options.stride(2).bias(false)`, which those calls change. May be null.
const Expr* OptionsVariable(const Expr& chain) {
  const Expr* base = &chain;
  while (const auto* call = dyn_cast<CXXMemberCallExpr>(base))
    base = &Bare(*call->getImplicitObjectArgument());
  const bool is_set = base != &chain && FamilyOf(chain.getType()) == Family::kOptions;
  return is_set && isa<DeclRefExpr, MemberExpr>(base) ? base : nullptr;
}

// The receiver, if this is a call of a Tensor's method.
const Expr* TensorUnder(const Expr& expression) {
  const auto* call = dyn_cast<CXXMemberCallExpr>(&expression);
  const bool is_of_tensor = call != nullptr && FamilyOf(call->getObjectType()) == Family::kTensor;
  return is_of_tensor ? &Bare(*call->getImplicitObjectArgument()) : nullptr;
}

}  // namespace

void Expressions::Effect(const Expr& expression) {
  const Expr& bare = Bare(expression);
  const Operation operation = OperationOf(bare);
  if (isa<CXXThrowExpr>(bare)) return output_.Emit("raise unknown");
  if (operation.sign == "++" || operation.sign == "--")
    return output_.Emit(Value(operation.operands[0]).text + " " + operation.sign[0] + "= 1");
  if (operation.sign == ",") {
    for (const Expr* each : operation.operands) Effect(*each);
    return;
  }
  if (operation.sign == "<<" && !bare.getType()->isIntegerType()) return;  // Printing.
  const std::string value = Value(&bare).text;
  // The tracer sees `x.add_(y)` by itself, but not a chain of calls.
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(&bare);
      call != nullptr && TensorUnder(*call) != nullptr && NameOf(*CalleeOf(*call)).ends_with('_') &&
      isa<CXXMemberCallExpr>(Bare(*call->getImplicitObjectArgument())) && value.ends_with(')')) {
    Overwrite(*call->getImplicitObjectArgument(), value);
    return;
  }
  if (const Expr* options = OptionsVariable(bare))
    return output_.Emit(Value(options).text + " = " + value);
  if (!operation.Writes() && value.find('(') != std::string::npos) output_.Emit(value);
}

std::optional<Python> Expressions::Operator(const Expr& expression) {
  const auto [sign, operands, is_postfix] = OperationOf(expression);
  if (sign.empty()) return std::nullopt;
  const Expr& first = *operands[0];
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&expression)) {
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
    const Operands rest(operands.begin() + 1, operands.end());
    if (method != nullptr && agenda_.Follows(*method) && !method->isImplicit() &&
        !method->getParent()->isLambda() && method->isUserProvided())
      return Value(&first).As() + "." + agenda_.MentionMethod(*method) + "(" + List(rest) + ")";
    if (sign == "()") return Value(&first).As() + "(" + List(rest) + ")";
  }
  if (sign == "[]") return Value(&first).As() + "[" + Value(operands[1]).text + "]";
  if (sign == "++" || sign == "--") {
    std::string before = is_postfix ? Hold(Value(&first)) : Value(&first).text;
    Effect(expression);
    return before;
  }
  if (operands.size() == 1) {
    if (sign == "!") return Python("not " + Value(&first).As(Precedence::kNot), Precedence::kNot);
    if (!Words{"- ~"}.Contains(sign)) return Value(&first);
    return Python(sign + Value(&first).As(Precedence::kUnary), Precedence::kUnary);
  }
  if (sign == ",") {
    Effect(first);
    return Value(operands[1]);
  }
  if (OperationOf(expression).Writes()) return Assign(first, sign, *operands[1]);
  return Binary(sign, first, *operands[1], expression.getType()->isIntegerType());
}

Python Expressions::Binary(std::string_view sign, const Expr& left, const Expr& right,
                           bool is_integral) {
  const Python first = Value(&left);
  const Python second = Value(&right);
  const auto* row =
      llvm::find_if(kSigns, [&](const Sign& each) { return each.written.Contains(sign); });
  if (row == std::end(kSigns)) return "unknown(" + first.text + ", " + second.text + ")";
  std::string spelled(row->python.empty() ? sign : row->python);
  if (sign == "/" && is_integral) spelled = "//";
  if (second.text == "None" && (sign == "==" || sign == "!="))
    spelled = sign == "==" ? "is" : "is not";
  const auto tighter = python::Tighter(row->precedence);
  // Python would chain two comparisons.
  const Precedence on_left = row->precedence == Precedence::kComparison ? tighter : row->precedence;
  return {first.As(on_left) + " " + spelled + " " + second.As(tighter), row->precedence};
}

Python Expressions::Overwrite(const Expr& tensor, const std::string& contents) {
  const Expr* base = &Bare(tensor);
  bool is_part = false;
  for (; TensorUnder(*base) != nullptr; base = TensorUnder(*base))
    is_part |= !NameOf(*CalleeOf(*base)).ends_with('_');
  if (!isa<DeclRefExpr, MemberExpr, CXXOperatorCallExpr>(base)) return contents;
  const std::string place = Value(base).text;
  if (place.ends_with(')')) return contents;
  output_.Emit(place + (is_part ? "[...] = " : " = ") + contents);
  return place;
}

Python Expressions::Assign(const Expr& target, std::string_view sign, const Expr& value) {
  const Expr& bare = Bare(target);
  const auto* member = dyn_cast<MemberExpr>(&bare);
  const auto assigning = Assigning(member ? member->getMemberDecl() : nullptr);
  const std::string assigned = Value(&value).text;
  std::string place = Value(&bare).text;
  const auto* reference = dyn_cast<DeclRefExpr>(&bare);
  const bool is_in_place = sign != "=" && FamilyOf(bare.getType()) == Family::kTensor;
  if ((reference != nullptr && reference->getDecl()->getType()->isLValueReferenceType() &&
       !is_in_place) ||
      (OperationOf(bare).sign == "*" && FamilyOf(bare.getType()) != Family::kOptions))
    output_.Flag(bare.getBeginLoc(), "assigns through a reference, which is not followed");
  // `x.slice(0, 1) = y` writes into `x`.
  const auto* view = dyn_cast<CallExpr>(&bare);
  const bool is_tie =
      view != nullptr && CalleeOf(*view) != nullptr && NameOf(*CalleeOf(*view)) == "tie";
  if (place.ends_with(')') && !(is_tie && sign == "=")) {
    Overwrite(bare, assigned);
  } else if (place.ends_with(']') || is_tie ||
             isa<DeclRefExpr, MemberExpr, UnaryOperator, CXXOperatorCallExpr>(bare)) {
    if (sign != "=" && bare.getType()->isIntegerType() && value.getType()->isFloatingType()) {
      output_.Emit(place + " = int(" + place + " " + sign[0] + " (" + assigned + "))");
      return place;
    }
    const bool is_floor = sign == "/=" && bare.getType()->isIntegerType();
    output_.Emit(place + (is_floor ? " /" : " ") + std::string(sign) + " " + assigned);
  }
  return place;
}

}  // namespace irtool::helper
