#include "ir/tree/node.h"

namespace irtool {
namespace {

#define IRTOOL_STRING(name) #name,
constexpr std::string_view kKindNames[] = {IRTOOL_STATEMENT_KINDS(IRTOOL_STRING)
                                               IRTOOL_OTHER_KINDS(IRTOOL_STRING)};
constexpr std::string_view kFieldNames[] = {IRTOOL_FIELDS(IRTOOL_STRING)};
constexpr std::string_view kVariantNames[] = {IRTOOL_VARIANTS(IRTOOL_STRING)};
#undef IRTOOL_STRING

}  // namespace

std::string_view NameOf(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }
std::string_view NameOf(Field field) { return kFieldNames[static_cast<size_t>(field)]; }
std::string_view NameOf(Variant variant) { return kVariantNames[static_cast<size_t>(variant)]; }

}  // namespace irtool
