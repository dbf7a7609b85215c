#include "ir/clang/translate/agenda.h"

#include "ir/clang/syntax.h"
#include "ir/clang/translate/types.h"

namespace irtool::helper {

using namespace clang;

// A class template that is no layer is a library in all but name, such as a vendored JSON parser.
bool Agenda::Follows(const Decl& declaration) const {
  for (const Decl* scope = &declaration; scope != nullptr;
       scope = dyn_cast_or_null<CXXRecordDecl>(scope->getDeclContext())) {
    const auto* special = dyn_cast<ClassTemplateSpecializationDecl>(scope);
    const Family family = special != nullptr ? FamilyOf(special) : Family::kModule;
    if (family != Family::kModule && family != Family::kHolder) return false;
  }
  return files_.Owns(declaration);
}

std::string Agenda::Mention(const NamedDecl& declaration) {
  if (queued_.insert(declaration.getCanonicalDecl()).second) pending_.push_back(&declaration);
  const std::string& name = names_.Global(declaration);
  output_.NoteMention(name);
  return name;
}

std::string Agenda::MentionMethod(const CXXMethodDecl& method) {
  output_.NoteMention("." + names_.Method(method));
  return names_.Method(method);
}

std::string Agenda::ClassOf(const CXXRecordDecl* record) {
  if (FamilyOf(record) == Family::kHolder) record = RecordOf(ElementOf(record));
  if (record == nullptr) return {};
  if (Follows(*record)) return Mention(*record);
  return FamilyOf(record) == Family::kModule ? TorchName(*record) : "";
}

const NamedDecl* Agenda::Next() {
  if (pending_.empty()) return nullptr;
  const NamedDecl* next = pending_.front();
  pending_.pop_front();
  return next;
}

}  // namespace irtool::helper
