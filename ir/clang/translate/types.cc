#include "ir/clang/translate/types.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include "ir/clang/syntax.h"
#include "ir/support/words.h"

namespace irtool::helper {

using namespace clang;

Family FamilyOf(const CXXRecordDecl* record) {
  constexpr std::pair<Words, Family> kFamilies[] = {
      {{"at::Tensor at::TensorBase"}, Family::kTensor},
      {{"torch::nn::Module"}, Family::kModule},
      {{"torch::nn::ModuleHolder"}, Family::kHolder},
      {{"std::shared_ptr std::__shared_ptr std::__shared_ptr_access std::unique_ptr std::optional "
        "std::function std::reference_wrapper std::reverse_iterator __gnu_cxx::__normal_iterator "
        "torch::nn::AnyModule torch::nn::AnyValue torch::ExpandingArray"},
       Family::kPointer},
      {{"std::vector std::array std::deque std::list std::initializer_list c10::ArrayRef "
        "c10::HeaderOnlyArrayRef"},
       Family::kList},
      {{"std::tuple std::pair torch::nn::NamedAnyModule"}, Family::kTuple},
      {{"std::map std::unordered_map torch::OrderedDict"}, Family::kMap},
      {{"std::basic_string std::basic_string_view"}, Family::kString},
  };
  if (record == nullptr) return Family::kOther;
  const std::string name = record->getQualifiedNameAsString();
  for (const auto& [names, family] : kFamilies) {
    if (names.Contains(name)) return family;
  }
  if (name.starts_with("torch::nn::") && name.ends_with("Options")) return Family::kOptions;
  if (!record->hasDefinition()) return Family::kOther;
  if (record->isAggregate() && record->getNumBases() == 0 &&
      llvm::none_of(record->methods(), std::mem_fn(&CXXMethodDecl::isUserProvided)) &&
      llvm::any_of(record->fields(), [](const FieldDecl* field) {
        return field->getType()->isRecordType() && FamilyOf(field->getType()) == Family::kTensor;
      }))
    return Family::kRecord;
  for (const CXXBaseSpecifier& base : record->bases()) {
    const Family family = FamilyOf(base.getType());
    if (family == Family::kModule || family == Family::kHolder) return family;
  }
  return Family::kOther;
}

Family FamilyOf(QualType type) { return FamilyOf(RecordOf(type)); }

QualType ElementOf(const CXXRecordDecl* record) {
  if (record == nullptr) return {};
  if (const auto* special = dyn_cast<ClassTemplateSpecializationDecl>(record)) {
    const TemplateArgument& first = special->getTemplateArgs()[0];
    if (first.getKind() == TemplateArgument::Type) return first.getAsType();
  }
  const bool has_base = record->hasDefinition() && record->getNumBases() > 0;
  return has_base ? ElementOf(RecordOf(record->bases_begin()->getType())) : QualType();
}

bool ConcernsNetworks(const FunctionDecl& function) {
  const auto concerns = [](QualType type) {
    type = type.getNonReferenceType();
    while (!type.isNull() && (FamilyOf(type) == Family::kPointer ||
                              FamilyOf(type) == Family::kList || FamilyOf(type) == Family::kTuple))
      type = ElementOf(RecordOf(type));
    return FamilyOf(type) > Family::kOther && FamilyOf(type) <= Family::kOptions;
  };
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return (method != nullptr && FamilyOf(method->getParent()) == Family::kModule) ||
         concerns(function.getReturnType()) ||
         llvm::any_of(function.parameters(),
                      [&](const ParmVarDecl* each) { return concerns(each->getType()); });
}

std::string TorchName(const NamedDecl& declaration) {
  const std::string qualified = declaration.getQualifiedNameAsString();
  if (!Words{"at:: c10:: torch::"}.HasPrefixOf(qualified)) return {};
  std::string name = "torch";
  for (const StringRef part : llvm::drop_begin(llvm::split(qualified, "::"))) {
    if (part != "headeronly" && !part.contains('<')) name += "." + part.str();
  }
  if (name == "torch.nn.Cloneable") return "torch.nn.Module";
  return name.ends_with("Impl") ? name.substr(0, name.size() - 4) : name;
}

}  // namespace irtool::helper
