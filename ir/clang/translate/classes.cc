// Classes, with the constructors that C++ does not write out.
#include "ir/clang/syntax.h"
#include "ir/clang/translate/definitions.h"

namespace irtool::helper {

namespace {

using namespace clang;

// `NetImpl() {}` leaves its layers null. Such an object is only there to be assigned to.
bool IsPlaceholder(const CXXConstructorDecl* constructor) {
  const auto* body = dyn_cast_or_null<CompoundStmt>(constructor->getBody());
  return constructor->param_empty() &&
         llvm::none_of(constructor->inits(), std::mem_fn(&CXXCtorInitializer::isWritten)) &&
         (constructor->isDefaulted() || (body != nullptr && body->body_empty())) &&
         llvm::any_of(constructor->getParent()->fields(), [](const FieldDecl* field) {
           const auto* made = dyn_cast_or_null<CXXConstructExpr>(
               field->getInClassInitializer() ? &Bare(*field->getInClassInitializer()) : nullptr);
           return made != nullptr && made->getNumArgs() == 1 &&
                  made->getArg(0)->getType()->isNullPtrType();
         });
}

// When the first of these overloads may be the one that is called.
std::string ArityTest(ArrayRef<const CXXConstructorDecl*> overloads) {
  std::vector<std::string> counts;
  for (unsigned n = overloads[0]->getMinRequiredArguments(); n <= overloads[0]->getNumParams();
       ++n) {
    const bool is_shared = llvm::any_of(overloads.drop_front(), [&](const auto* later) {
      return n >= later->getMinRequiredArguments() && n <= later->getNumParams();
    });
    counts.push_back("len(given) + len(named) == " + std::to_string(n) +
                     (is_shared ? " and unknown" : ""));
  }
  return llvm::join(counts, " or ");
}

}  // namespace

void Definitions::DefineClass(const CXXRecordDecl& record) {
  const std::string& name = names_.Global(record);
  Define("", name, record.getLocation(), [&] {
    std::vector<std::string> bases;
    for (const CXXBaseSpecifier& base : record.bases())
      bases.push_back(agenda_.ClassOf(RecordOf(base.getType())));
    llvm::erase(bases, "");
    output_.Emit("class " + name + "(" + llvm::join(bases, ", ") + "):");
    for (const FieldDecl* field : record.fields()) output_.FlagErrorsIn(field->getSourceRange());
  });
  if (const std::string written = PythonName(record.getNameAsString()); names_.Take(written)) {
    Define("", written, record.getLocation(),
           [&] { output_.Emit(written + " = " + agenda_.Mention(record)); });
  }

  const std::vector<const CXXConstructorDecl*> constructors = ConstructorsOf(record);
  if (constructors.size() != 1) {
    Define(name, "__init__", record.getLocation(), [&] {
      constructors.empty() ? EmitImplicitConstructor(record) : EmitConstructorChoice(record);
    });
  }
  std::vector<const FunctionDecl*> methods(constructors.begin(), constructors.end());
  for (const Decl* member : record.decls()) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(member))
      llvm::append_range(methods, generic->specializations());
    const auto* method = dyn_cast<CXXMethodDecl>(member);
    if (method != nullptr && method->isUserProvided() && !method->isPureVirtual() &&
        !isa<CXXConstructorDecl, CXXDestructorDecl>(method))
      methods.push_back(method);
  }
  for (const FunctionDecl* each : methods) {
    const auto* method = cast<CXXMethodDecl>(each);
    if (!method->isStatic()) DefineFunction(name, names_.Method(*method), *method);
  }
}

void Definitions::EmitImplicitConstructor(const CXXRecordDecl& record) {
  if (!record.isAggregate() || record.getNumBases() > 0) {
    return output_.EmitSuite("def __init__(self, *inherited)", output_.Indented([&] {
      statements_.EmitInitialisers(record, nullptr);
    }));
  }
  std::string parameters = "self";
  Lines body = output_.Indented([&] {
    for (const FieldDecl* field : record.fields()) {
      const std::string& name = names_.Declare(*field);
      const Expr* value = field->getInClassInitializer();
      parameters +=
          ", " + name + "=" +
          (value ? expressions_.Value(value) : expressions_.DefaultOf(field->getType())).text;
      output_.Emit("self." + PythonName(field->getNameAsString()) + " = " + name);
    }
  });
  output_.EmitSuite("def __init__(" + parameters + ")", std::move(body));
}

// A holder picks the overload in a body that Clang skips, so the number of arguments must do.
// Where it does not, each overload stays possible.
void Definitions::EmitConstructorChoice(const CXXRecordDecl& record) {
  std::vector<const CXXConstructorDecl*> all = ConstructorsOf(record);
  llvm::erase_if(all, IsPlaceholder);
  Lines body = output_.Indented([&] {
    for (size_t i = 0; i < all.size(); ++i) {
      const std::string test =
          i + 1 == all.size() ? "True" : ArityTest(ArrayRef(all).drop_front(i));
      output_.Emit((i == 0 ? "if " : "elif ") + test + ": " + names_.Global(record) + "." +
                   names_.Method(*all[i]) + "(self, *given, **named)");
    }
  });
  output_.EmitSuite("def __init__(self, *given, **named)", std::move(body));
}

}  // namespace irtool::helper
