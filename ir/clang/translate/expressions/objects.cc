// Making objects: layers with their options, the project's classes, and the library's containers.
#include "ir/clang/syntax.h"
#include "ir/clang/translate/expressions/expressions.h"
#include "ir/clang/translate/types.h"

namespace irtool::helper {

using namespace clang;

Python Expressions::Construct(QualType type, const Operands& arguments) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const Family family = FamilyOf(record);
  const Expr* only = arguments.size() == 1 ? arguments[0] : nullptr;
  const QualType given = only != nullptr ? only->IgnoreParenImpCasts()->getType() : QualType();
  if (family == Family::kHolder && only != nullptr) {
    const bool is_same = RecordOf(given) == record ||
                         RecordOf(ElementOf(RecordOf(given))) == RecordOf(ElementOf(record));
    if (given->isNullPtrType() || is_same) return Value(only);
  }
  if (family == Family::kRecord) {
    std::vector<std::string> fields;
    for (const FieldDecl* field : record->fields()) {
      const Expr* value = fields.size() < arguments.size() ? arguments[fields.size()]
                                                           : field->getInClassInitializer();
      fields.push_back(PythonName(field->getNameAsString()) + "=" +
                       (value ? Value(value) : DefaultOf(field->getType())).text);
    }
    return "dict(" + llvm::join(fields, ", ") + ")";
  }
  if (const std::string name = agenda_.ClassOf(record); !name.empty()) {
    if (!name.starts_with("torch.")) return name + "(" + List(arguments) + ")";
    const bool is_keyed = name == "torch.nn.Sequential" && FamilyOf(given) == Family::kList;
    return name + (is_keyed ? "(collections.OrderedDict(" + List(arguments) + "))"
                            : "(" + Spread(arguments) + ")");
  }
  if (record != nullptr && files_.Owns(*record)) return "unknown(" + List(arguments) + ")";
  switch (family) {
    case Family::kList:
      if (arguments.empty()) return "[]";
      if (const auto range =
              arguments.size() == 2 ? RangeOf(*arguments[0], *arguments[1]) : std::nullopt)
        return *range;
      if (record->getName() == "vector" && arguments[0]->getType()->isIntegerType()) {
        const Python item = only != nullptr ? Python("None") : Value(arguments[1]);
        return {"[" + item.text + "] * " + Value(arguments[0]).As(), Precedence::kProduct};
      }
      break;
    case Family::kTuple:
      // A list, since a pair's members can be assigned.
      if (record->getName() == "pair" && only == nullptr)
        return "[" + (arguments.empty() ? "None, None" : List(arguments)) + "]";
      if (only == nullptr) return "(" + List(arguments) + ")";
      break;
    case Family::kMap:
      return "dict(" + List(arguments) + ")";
    case Family::kString:
      if (arguments.empty()) return "\"\"";
      break;
    default:
      if (arguments.empty()) return type->isArithmeticType() ? "0" : "None";
  }
  return only != nullptr ? Value(only) : "unknown(" + List(arguments) + ")";
}

Python Expressions::DefaultOf(QualType type) {
  if (type->isArrayType()) {
    const auto* sized = dyn_cast<ConstantArrayType>(type->getAsArrayTypeUnsafe());
    return sized != nullptr ? "[None] * " + std::to_string(sized->getSize().getZExtValue())
                            : "unknown";
  }
  return type->isRecordType() ? Construct(type, {}) : "unknown";
}

std::string Expressions::Spread(const Operands& arguments) {
  if (arguments.empty() || FamilyOf(arguments.back()->getType()) != Family::kOptions)
    return List(arguments);
  const std::string first = List({arguments.begin(), arguments.end() - 1});
  // A function's options come in another order than its Python parameters.
  const std::string rest = Keywords(*arguments.back(), /*by_position=*/first.empty());
  return first + (first.empty() || rest.empty() ? "" : ", ") + rest;
}

// `Conv2dOptions(1, 8, 3).stride(2)` as the arguments of a call.
std::string Expressions::Keywords(const Expr& options, bool by_position) {
  std::vector<std::string> parts;
  std::set<std::string> set_later;
  const auto add = [&](const std::string& written, const Expr* value) {
    const std::string name = PythonName(written);
    if (set_later.insert(name).second) parts.insert(parts.begin(), name + "=" + Value(value).text);
  };
  const Expr* base = &options;
  while (true) {
    base = &Bare(*base);
    const auto* setter = dyn_cast<CXXMemberCallExpr>(base);
    if (const auto* cast = dyn_cast<CXXFunctionalCastExpr>(base)) {
      base = cast->getSubExpr();
    } else if (setter != nullptr && setter->getNumArgs() == 1 &&
               FamilyOf(setter->getObjectType()) == Family::kOptions) {
      add(NameOf(*CalleeOf(*setter)), setter->getArg(0));
      base = setter->getImplicitObjectArgument();
    } else {
      break;
    }
  }
  if (const auto* made = dyn_cast<CXXConstructExpr>(base)) {
    const Operands written = WrittenArguments(*made);
    for (size_t i = written.size(); i-- > 0;) {
      if (by_position) parts.insert(parts.begin(), Value(written[i]).text);
      if (!by_position) add(made->getConstructor()->getParamDecl(i)->getNameAsString(), written[i]);
    }
  } else if (!isa<InitListExpr>(base)) {
    const std::string rest = llvm::join(parts, ", ");
    return "**" +
           (parts.empty() ? Value(base).As() : "dict(" + Value(base).text + ", " + rest + ")");
  }
  return llvm::join(parts, ", ");
}

}  // namespace irtool::helper
