// What the project's other files take from this one, which a fix here could break.
#pragma once

#include <optional>
#include <string>

#include "rewrite/rule.h"

namespace irtool::upgrade {

// The path of a file that imports this top-level name from here, or may through `*` and uses it.
std::optional<std::string> ImporterOf(RuleContext& context, std::string_view name);
// The path of a file that may read this attribute of the class, as a subclass does.
std::optional<std::string> ReaderOf(RuleContext& context, NodeId class_definition,
                                    std::string_view attribute);

}  // namespace irtool::upgrade
