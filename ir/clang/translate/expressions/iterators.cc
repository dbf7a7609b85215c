// Iterators of a vector, as indices and slices of a list.
#include "ir/clang/syntax.h"
#include "ir/clang/translate/expressions/expressions.h"
#include "ir/support/words.h"

namespace irtool::helper {

using namespace clang;

std::optional<std::pair<std::string, std::string>> Expressions::PositionOf(const Expr& iterator) {
  const Expr& bare = Bare(*iterator.IgnoreUnlessSpelledInSource());
  if (const Operation step = OperationOf(bare); step.operands.size() == 2) {
    auto position = Words{"+ -"}.Contains(step.sign) ? PositionOf(*step.operands[0]) : std::nullopt;
    if (position) position->second += " " + step.sign + " " + Value(step.operands[1]).As();
    return position;
  }
  const auto* call = dyn_cast<CallExpr>(&bare);
  const std::string name = call != nullptr ? NameOf(*CalleeOf(*call)) : "";
  const auto* method = dyn_cast_or_null<CXXMemberCallExpr>(call);
  if (!Words{"begin cbegin end cend"}.Contains(name) || (!method && call->getNumArgs() != 1))
    return std::nullopt;
  const std::string list =
      Value(method ? method->getImplicitObjectArgument() : call->getArg(0)).As();
  return std::pair(list, name.ends_with("begin") ? "0" : "len(" + list + ")");
}

std::optional<Python> Expressions::RangeOf(const Expr& first, const Expr& last) {
  const auto from = PositionOf(first);
  const auto to = PositionOf(last);
  if (!from || !to) return std::nullopt;
  return from->first + "[" + from->second + ":" + to->second + "]";
}

bool Expressions::Rearrange(const std::string& name, const Operands& arguments) {
  const auto position = arguments.empty() ? std::nullopt : PositionOf(*arguments[0]);
  if (!position) return false;
  const auto& [list, index] = *position;
  const std::string size = "len(" + list + ")";
  const std::optional<Python> range =
      arguments.size() == 3 ? RangeOf(*arguments[1], *arguments[2]) : std::nullopt;
  if (name == "reverse" && index == "0" && PositionOf(*arguments.back()) == std::pair(list, size)) {
    output_.Emit(list + ".reverse()");
  } else if (name == "erase" && arguments.size() == 1) {
    output_.Emit(list + ".pop(" + index + ")");
  } else if (name == "insert" && arguments.size() == 2) {
    output_.Emit(list + (index == size ? ".append(" : ".insert(" + index + ", ") +
                 Value(arguments[1]).text + ")");
  } else if (name == "insert" && range && index == size) {
    output_.Emit(list + ".extend(" + range->text + ")");
  } else {
    return false;
  }
  return true;
}

}  // namespace irtool::helper
