// Calls: the project's own as they are, and the libraries' as PyTorch or Python spells them.
#include "ir/clang/syntax.h"
#include "ir/clang/translate/expressions/expressions.h"
#include "ir/clang/translate/types.h"
#include "ir/support/words.h"

namespace irtool::helper {
namespace {

using namespace clang;

const TemplateArgument* FirstTemplateArgument(const FunctionDecl& function) {
  const TemplateArgumentList* list = function.getTemplateSpecializationArgs();
  return list != nullptr && list->size() > 0 ? &list->get(0) : nullptr;
}

QualType FirstTemplateType(const FunctionDecl& function) {
  const TemplateArgument* first = FirstTemplateArgument(function);
  return first && first->getKind() == TemplateArgument::Type ? first->getAsType() : QualType();
}

Python Compared(const std::string& left, const char* rest) {
  return {left + rest, Precedence::kComparison};
}

}  // namespace

Python Expressions::Call(const CallExpr& call) {
  const FunctionDecl* function = call.getDirectCallee();
  if (call.containsErrors() && function == nullptr) return Unknown(call);
  if (function == nullptr)
    return Value(call.getCallee()).As() + "(" + List(WrittenArguments(call)) + ")";
  if (const auto* method_call = dyn_cast<CXXMemberCallExpr>(&call)) return MethodCall(*method_call);
  if (agenda_.Follows(*function))
    return agenda_.Mention(*function) + "(" + List(WrittenArguments(call)) + ")";
  const std::string dotted = TorchName(*function);
  if (dotted.empty() || dotted == "torch.irange") return StandardFunction(*function, call);
  if (const Operands all = WrittenArguments(call); dotted.ends_with("_out") && all.size() > 1) {
    return Overwrite(*all[0], dotted.substr(0, dotted.size() - 4) + "(" +
                                  List({all.begin() + 1, all.end()}) + ")");
  }
  return dotted + "(" + Spread(WrittenArguments(call)) + ")";
}

Python Expressions::StandardFunction(const FunctionDecl& function, const CallExpr& call) {
  const std::string name = function.getNameAsString();
  const Operands arguments = WrittenArguments(call);
  const TemplateArgument* first = FirstTemplateArgument(function);
  const QualType type = FirstTemplateType(function);
  if (Words{"make_shared make_unique"}.Contains(name) && !type.isNull())
    return Construct(type, arguments);
  if (arguments.size() == 1) {
    if (Words{"move forward ref cref make_optional static_pointer_cast"}.Contains(name))
      return Value(arguments[0]);
    if (name == "dynamic_pointer_cast" && !agenda_.ClassOf(RecordOf(type)).empty())
      return IfInstance(Value(arguments[0]), agenda_.ClassOf(RecordOf(type)));
    if (name == "get" && first != nullptr && first->getKind() == TemplateArgument::Integral)
      return Value(arguments[0]).As() + "[" + llvm::toString(first->getAsIntegral(), 10) + "]";
  }
  if (name == "reverse" && Rearrange(name, arguments)) return "None";
  const std::string list = "(" + List(arguments);
  if (name == "swap" && arguments.size() == 2) {
    output_.Emit(list + ") = (" + List({arguments[1], arguments[0]}) + ")");
    return "None";
  }
  if (name == "make_pair") return "[" + List(arguments) + "]";
  if (Words{"make_tuple tie forward_as_tuple"}.Contains(name))
    return list + (arguments.size() == 1 ? ",)" : ")");
  if (name == "to_string") return "str" + list + ")";
  if (name == "irange") return "range" + list + ")";
  if (Words{"min max abs pow round"}.Contains(name)) return name + list + ")";
  if (Words{"sqrt floor ceil log log2 exp"}.Contains(name)) return "math." + name + list + ")";
  if (Words{"reverse sort rotate copy transform for_each accumulate"}.Contains(name))
    output_.Flag(call.getBeginLoc(), "calls `std::" + name + "`, which is not followed");
  return "std_" + PythonName(name) + list + ")";
}

Python Expressions::MethodCall(const CXXMemberCallExpr& call) {
  const CXXMethodDecl& method = *call.getMethodDecl();
  const Expr* receiver = call.getImplicitObjectArgument();
  const Family family = FamilyOf(receiver->getType());
  const Operands arguments = WrittenArguments(call);
  if (family == Family::kOptions && arguments.size() == 1)
    return "dict(" + Keywords(call, false) + ")";
  // `list[i]->as<Linear>()->forward(x)` would crash if it were not one.
  const auto* cast = dyn_cast<CXXMemberCallExpr>(&Bare(*receiver));
  if (cast != nullptr && NameOf(*CalleeOf(*cast)) == "as")
    receiver = cast->getImplicitObjectArgument();

  const bool is_own = agenda_.Follows(method);
  const std::string name = is_own ? agenda_.MentionMethod(method) : method.getNameAsString();
  const auto* member = dyn_cast<MemberExpr>(CalleeOf(call));
  const bool is_self = isa<CXXThisExpr>(Bare(*receiver));
  const bool is_inherited =
      is_self && member != nullptr && member->hasQualifier() && name == "forward";
  const std::string object = is_inherited ? "super()" : Value(receiver).As();
  if (Words{"forward any_forward"}.Contains(name) && !is_self &&
      (family == Family::kModule || family == Family::kPointer))
    return object + "(" + List(arguments) + ")";

  std::optional<Python> known;
  if (isa<CXXConversionDecl>(method) && !is_own) {
    known = call.getType()->isBooleanType() ? Compared(object, " is not None") : object;
  } else if (family == Family::kOptions) {
    known = object + "[\"" + PythonName(name) + "\"]";
  } else if (family == Family::kTensor) {
    known = TensorMethod(object, name, arguments);
  } else if (!is_own) {
    if (family == Family::kModule) known = ModuleMethod(call, object, name);
    if (!known) known = ContainerMethod(call, object, name);
  }
  return known ? *known
               : object + "." + (is_own ? name : PythonName(name)) + "(" + List(arguments) + ")";
}

std::optional<Python> Expressions::TensorMethod(const std::string& object, const std::string& name,
                                                const Operands& arguments) {
  if (name == "defined") return Compared(object, " is not None");
  if (Words{"sizes sym_sizes"}.Contains(name)) return object + ".shape";
  if (Words{"dtype scalar_type options type"}.Contains(name)) return object + ".dtype";
  if (Words{"device is_cuda requires_grad"}.Contains(name)) return object + "." + name;
  if (name == "index") return object + "[" + Indices(*arguments[0]) + "]";
  if (name != "index_put_" || arguments.size() != 2) return std::nullopt;
  output_.Emit(object + "[" + Indices(*arguments[0]) + "] = " + Value(arguments[1]).text);
  return object;
}

// `{Slice(1, None), 0}` as `1:, 0`.
std::string Expressions::Indices(const Expr& list) {
  const auto* braces = dyn_cast<InitListExpr>(&Bare(list));
  if (braces == nullptr || braces->getNumInits() == 0) return Value(&list).text;
  std::vector<std::string> indices;
  for (const Expr* index : braces->inits()) {
    const auto* slice = dyn_cast<CXXConstructExpr>(index->IgnoreUnlessSpelledInSource());
    if (const auto* cast = dyn_cast<CXXFunctionalCastExpr>(index->IgnoreUnlessSpelledInSource()))
      slice = dyn_cast<CXXConstructExpr>(&Bare(*cast->getSubExpr()));
    if (slice == nullptr || RecordOf(slice->getType())->getName() != "Slice") {
      indices.push_back(Value(index).text);
      if (indices.back() == "\"...\"") indices.back() = "...";
      continue;
    }
    std::vector<std::string> bounds;
    for (const Expr* bound : WrittenArguments(*slice)) bounds.push_back(Value(bound).text);
    std::replace(bounds.begin(), bounds.end(), std::string("None"), std::string());
    bounds.resize(std::max<size_t>(bounds.size(), 2));
    indices.push_back(llvm::join(bounds, ":"));
  }
  return llvm::join(indices, ", ");
}

std::optional<Python> Expressions::ModuleMethod(const CXXMemberCallExpr& call,
                                                const std::string& object,
                                                const std::string& name) {
  const Operands arguments = WrittenArguments(call);
  if (name == "is_training") return object + ".training";
  if (name == "register_buffer") return Value(arguments[1]);
  if (name == "register_parameter") return "torch.nn.Parameter(" + Value(arguments[1]).text + ")";
  if (name == "as") {
    const std::string wanted = agenda_.ClassOf(RecordOf(FirstTemplateType(*call.getMethodDecl())));
    return wanted.empty() ? object : IfInstance(object, wanted);
  }
  if (!Words{"register_module replace_module push_back"}.Contains(name) || arguments.size() != 2)
    return std::nullopt;
  const std::string key = RegisteredName(call);
  std::string layer = Hold(Value(arguments[1]));
  output_.Emit(object + ".add_module(" + key + ", " + layer + ")");
  return layer;
}

// Python has one namespace for registered names, fields and methods. A name that means something
// else there gets `_` after it.
std::string Expressions::RegisteredName(const CXXMemberCallExpr& call) {
  std::string key = Value(call.getArg(0)).text;
  const CXXRecordDecl* record = RecordOf(Bare(*call.getImplicitObjectArgument()).getType());
  if (record == nullptr || !agenda_.Follows(*record) || key.size() < 3 || key[0] != '"') return key;
  const auto* given = dyn_cast<MemberExpr>(call.getArg(1)->IgnoreUnlessSpelledInSource());
  const ValueDecl* field =
      assigned_ != nullptr || given == nullptr ? assigned_ : given->getMemberDecl();
  for (const NamedDecl* member :
       record->lookup(&record->getASTContext().Idents.get(key.substr(1, key.size() - 2)))) {
    const bool is_given = given != nullptr && member == given->getMemberDecl();
    if (!isa<FieldDecl>(member) || (field != nullptr && member != field && !is_given))
      return key.insert(key.size() - 1, "_");
  }
  return key;
}

std::optional<Python> Expressions::ContainerMethod(const CXXMemberCallExpr& call,
                                                   const std::string& object,
                                                   const std::string& name) {
  const CXXRecordDecl* record = RecordOf(call.getImplicitObjectArgument()->getType());
  const Family family = FamilyOf(record);
  const Operands arguments = WrittenArguments(call);
  if (arguments.empty()) {
    if (family == Family::kHolder || family == Family::kPointer) {
      if (name == "is_empty") return Compared(object, " is None");
      if (name == "has_value") return Compared(object, " is not None");
      if (Words{"get ptr value"}.Contains(name)) return object;
    }
    if (Words{"size length"}.Contains(name)) return "len(" + object + ")";
    if (Words{"empty is_empty"}.Contains(name)) return Compared("len(" + object + ")", " == 0");
    if (Words{"front key"}.Contains(name)) return object + "[0]";
    if (Words{"back value"}.Contains(name)) return object + "[-1]";
    if (Words{"vec c_str"}.Contains(name)) return object;
    if (name == "pop_front") return object + ".pop(0)";
    if (name == "pop_back") return object + ".pop()";
    return std::nullopt;
  }
  if (name == "emplace_back" && !ElementOf(record).isNull())
    return object + ".append(" + Construct(ElementOf(record), arguments).text + ")";
  if (Words{"insert erase resize assign"}.Contains(name) && family == Family::kList) {
    if (!Rearrange(name, arguments))
      output_.Flag(call.getBeginLoc(),
                   "calls `" + name + "` on a vector in a way that is not followed");
    return "None";
  }
  if (Words{"insert emplace"}.Contains(name) && family == Family::kMap && arguments.size() == 2)
    return object + ".update([(" + List(arguments) + ")])";
  if (arguments.size() != 1) return std::nullopt;
  if (name == "push_front") return object + ".insert(0, " + List(arguments) + ")";
  if (name == "push_back") return object + ".append(" + List(arguments) + ")";
  if (Words{"at ptr"}.Contains(name)) return object + "[" + List(arguments) + "]";
  if (Words{"contains count"}.Contains(name))
    return Python(Value(arguments[0]).As() + " in " + object, Precedence::kComparison);
  if (name != "value_or") return std::nullopt;
  return Python(object + " if " + object + " is not None else " + Value(arguments[0]).text,
                Precedence::kConditional);
}

}  // namespace irtool::helper
