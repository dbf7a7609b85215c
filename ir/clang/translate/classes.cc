// Classes, and the constructors that give their fields values.
#include "ir/clang/translate/translator.h"

namespace irtool::helper {

using namespace clang;

// Of a holder, the class that it holds. Empty for one that Python has no name for.
std::string Translator::ClassOf(const CXXRecordDecl* record) {
  if (FamilyOf(record) == Family::kHolder) record = RecordOf(ElementOf(record));
  if (record == nullptr) return {};
  if (files_.Owns(*record)) return Mention(*record);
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
    if (FamilyOf(&record) == Family::kModule) FlagErrorsIn(record.getSourceRange());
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
      Emit("self." + name + " = " + name);
    }
  });
  EmitSuite("def __init__(" + parameters + ")", std::move(body));
}

// A holder picks the overload in a body that Clang skips, so the number of arguments must do.
// Where it does not, each overload stays possible.
void Translator::EmitConstructorChoice(const CXXRecordDecl& record) {
  const std::vector<const CXXConstructorDecl*> all = ConstructorsOf(record);
  EmitSuite(
      "def __init__(self, *given, **named)", Indented([&] {
        for (const CXXConstructorDecl* each : all) {
          std::vector<std::string> counts;
          for (unsigned n = each->getMinRequiredArguments(); n <= each->getNumParams(); ++n) {
            const bool is_shared = llvm::any_of(
                llvm::make_range(llvm::find(all, each) + 1, all.end()), [&](const auto* later) {
                  return n >= later->getMinRequiredArguments() && n <= later->getNumParams();
                });
            counts.push_back("len(given) + len(named) == " + std::to_string(n) +
                             (is_shared ? " and unknown" : ""));
          }
          const std::string call =
              names_.Global(record) + "." + names_.Method(*each) + "(self, *given, **named)";
          Emit(each == all.back()
                   ? "else: " + call
                   : (each == all[0] ? "if " : "elif ") + llvm::join(counts, " or ") + ": " + call);
        }
      }));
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
    const std::string arguments = written == nullptr   ? "*inherited"
                                  : call == nullptr    ? ""
                                  : files_.Owns(*part) ? List(WrittenArguments(*call))
                                                       : Spread(WrittenArguments(*call));
    const bool is_known =
        call != nullptr && files_.Owns(*part) &&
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
    const bool is_broken =
        field->isInvalidDecl() || (value == nullptr && field->hasInClassInitializer());
    Emit("self." + PythonName(field->getNameAsString()) + " = " +
         (value != nullptr || is_broken ? Value(value) : DefaultOf(field->getType())).text);
  }
}

}  // namespace irtool::helper
