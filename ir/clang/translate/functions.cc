// Functions: their parameters, and what a constructor does before its body.
#include "ir/clang/syntax.h"
#include "ir/clang/translate/statements.h"

namespace irtool::helper {

using namespace clang;

void Statements::EmitFunction(const std::string& name, const FunctionDecl& function,
                              bool takes_self, const std::string& first_line) {
  const size_t scope = names_.OpenScope();
  std::vector<std::string> parameters(takes_self ? 1 : 0, "self");
  bool has_defaults = false;
  for (const ParmVarDecl* parameter : function.parameters()) {
    const Expr* otherwise = parameter->hasUninstantiatedDefaultArg()
                                ? parameter->getUninstantiatedDefaultArg()
                                : parameter->getInit();
    has_defaults |= otherwise != nullptr;
    parameters.push_back(names_.Declare(*parameter));
    if (has_defaults) parameters.back() += "=" + expressions_.Value(otherwise).text;
  }
  std::vector<const Expr*> steps = std::exchange(steps_, {});
  output_.EmitSuite("def " + name + "(" + llvm::join(parameters, ", ") + ")", output_.Indented([&] {
    if (!first_line.empty()) output_.Emit(first_line);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
      EmitInitialisers(*constructor->getParent(), constructor);
    Statement(function.getBody());
  }));
  steps_ = std::move(steps);
  names_.CloseScope(scope);
}

void Statements::EmitInitialisers(const CXXRecordDecl& record, const CXXConstructorDecl* written) {
  std::map<const Decl*, const CXXCtorInitializer*> given;
  if (written != nullptr) {
    for (const CXXCtorInitializer* each : written->inits()) {
      const Decl* target = each->getMember();
      if (!each->isAnyMemberInitializer()) target = RecordOf(each->getTypeSourceInfo()->getType());
      if (each->isWritten()) given[target] = each;
    }
  }
  const auto build = [&](const CXXRecordDecl* part) {
    const std::string name = agenda_.ClassOf(part);
    if (name.empty() || name == "torch.nn.Module") return;
    const auto* call = given.contains(part)
                           ? dyn_cast<CXXConstructExpr>(given[part]->getInit()->IgnoreImplicit())
                           : nullptr;
    if (call != nullptr) output_.MoveTo(call->getSourceRange());
    const std::string arguments = written == nullptr ? "*inherited"
                                  : call == nullptr  ? ""
                                  : agenda_.Follows(*part)
                                      ? expressions_.List(WrittenArguments(*call))
                                      : expressions_.Spread(WrittenArguments(*call));
    const bool is_known =
        call != nullptr && agenda_.Follows(*part) &&
        llvm::is_contained(ConstructorsOf(*part), call->getConstructor()->getCanonicalDecl());
    output_.Emit(name + "." + (is_known ? names_.Method(*call->getConstructor()) : "__init__") +
                 "(self, " + arguments + ")");
  };
  if (given.contains(&record)) return build(&record);
  for (const CXXBaseSpecifier& base : record.bases()) build(RecordOf(base.getType()));

  // Every field comes before every registered name, so the later of two names is the registered.
  for (const FieldDecl* field : record.fields())
    output_.Emit("self." + PythonName(field->getNameAsString()) + " = None");
  for (const FieldDecl* field : record.fields()) {
    const Expr* value =
        given.contains(field) ? given[field]->getInit() : field->getInClassInitializer();
    output_.MoveTo(given.contains(field) ? given[field]->getSourceRange()
                                         : field->getSourceRange());
    const auto assigning = expressions_.Assigning(field);
    const bool is_broken =
        field->isInvalidDecl() || (value == nullptr && field->hasInClassInitializer());
    output_.Emit("self." + PythonName(field->getNameAsString()) + " = " +
                 (value != nullptr || is_broken ? expressions_.Value(value)
                                                : expressions_.DefaultOf(field->getType()))
                     .text);
  }
}

}  // namespace irtool::helper
