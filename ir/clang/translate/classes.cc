// Classes, and the constructors that give their fields values.
#include <llvm/Support/SaveAndRestore.h>

#include "ir/clang/translate/translator.h"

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

// Of a holder, the class that it holds. Empty for one that Python has no name for.
std::string Translator::ClassOf(const CXXRecordDecl* record) {
  if (FamilyOf(record) == Family::kHolder) record = RecordOf(ElementOf(record));
  if (record == nullptr) return {};
  if (Follows(*record)) return Mention(*record);
  return FamilyOf(record) == Family::kModule ? TorchName(*record) : "";
}

void Translator::DefineClass(const CXXRecordDecl& record) {
  const std::string& name = names_.Global(record);
  Define("", name, record.getLocation(), [&] {
    std::vector<std::string> bases;
    for (const CXXBaseSpecifier& base : record.bases())
      bases.push_back(ClassOf(RecordOf(base.getType())));
    llvm::erase(bases, "");
    Emit("class " + name + "(" + llvm::join(bases, ", ") + "):");
    for (const FieldDecl* field : record.fields()) FlagErrorsIn(field->getSourceRange());
  });
  if (const std::string written = PythonName(record.getNameAsString()); names_.Take(written)) {
    Define("", written, record.getLocation(), [&] { Emit(written + " = " + Mention(record)); });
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

void Translator::EmitImplicitConstructor(const CXXRecordDecl& record) {
  if (!record.isAggregate() || record.getNumBases() > 0) {
    return EmitSuite("def __init__(self, *inherited)",
                     Indented([&] { EmitInitialisers(record, nullptr); }));
  }
  std::string parameters = "self";
  Lines body = Indented([&] {
    for (const FieldDecl* field : record.fields()) {
      const std::string& name = names_.Declare(*field);
      const Expr* value = field->getInClassInitializer();
      parameters += ", " + name + "=" + (value ? Value(value) : DefaultOf(field->getType())).text;
      Emit("self." + PythonName(field->getNameAsString()) + " = " + name);
    }
  });
  EmitSuite("def __init__(" + parameters + ")", std::move(body));
}

// A holder picks the overload in a body that Clang skips, so the number of arguments must do.
// Where it does not, each overload stays possible.
void Translator::EmitConstructorChoice(const CXXRecordDecl& record) {
  std::vector<const CXXConstructorDecl*> all = ConstructorsOf(record);
  llvm::erase_if(all, IsPlaceholder);
  Lines body = Indented([&] {
    for (size_t i = 0; i < all.size(); ++i) {
      const std::string test =
          i + 1 == all.size() ? "True" : ArityTest(ArrayRef(all).drop_front(i));
      Emit((i == 0 ? "if " : "elif ") + test + ": " + names_.Global(record) + "." +
           names_.Method(*all[i]) + "(self, *given, **named)");
    }
  });
  EmitSuite("def __init__(self, *given, **named)", std::move(body));
}

void Translator::EmitInitialisers(const CXXRecordDecl& record, const CXXConstructorDecl* written) {
  std::map<const Decl*, const CXXCtorInitializer*> given;
  if (written != nullptr) {
    for (const CXXCtorInitializer* each : written->inits()) {
      const Decl* target = each->getMember();
      if (!each->isAnyMemberInitializer()) target = RecordOf(each->getTypeSourceInfo()->getType());
      if (each->isWritten()) given[target] = each;
    }
  }
  const auto build = [&](const CXXRecordDecl* part) {
    const std::string name = ClassOf(part);
    if (name.empty() || name == "torch.nn.Module") return;
    const auto* call = given.contains(part)
                           ? dyn_cast<CXXConstructExpr>(given[part]->getInit()->IgnoreImplicit())
                           : nullptr;
    if (call != nullptr) place_ = call->getSourceRange();
    const std::string arguments = written == nullptr ? "*inherited"
                                  : call == nullptr  ? ""
                                  : Follows(*part)   ? List(WrittenArguments(*call))
                                                     : Spread(WrittenArguments(*call));
    const bool is_known =
        call != nullptr && Follows(*part) &&
        llvm::is_contained(ConstructorsOf(*part), call->getConstructor()->getCanonicalDecl());
    Emit(name + "." + (is_known ? names_.Method(*call->getConstructor()) : "__init__") + "(self, " +
         arguments + ")");
  };
  if (given.contains(&record)) return build(&record);
  for (const CXXBaseSpecifier& base : record.bases()) build(RecordOf(base.getType()));

  // Every field comes before every registered name, so the later of two names is the registered.
  for (const FieldDecl* field : record.fields())
    Emit("self." + PythonName(field->getNameAsString()) + " = None");
  for (const FieldDecl* field : record.fields()) {
    const Expr* value =
        given.contains(field) ? given[field]->getInit() : field->getInClassInitializer();
    place_ = given.contains(field) ? given[field]->getSourceRange() : field->getSourceRange();
    const llvm::SaveAndRestore<const ValueDecl*> assigned(assigned_, field);
    const bool is_broken =
        field->isInvalidDecl() || (value == nullptr && field->hasInClassInitializer());
    Emit("self." + PythonName(field->getNameAsString()) + " = " +
         (value != nullptr || is_broken ? Value(value) : DefaultOf(field->getType())).text);
  }
}

}  // namespace irtool::helper
