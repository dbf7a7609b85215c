// What the project's other files take from this one, which a fix here could break.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "rewrite/rule.h"

namespace irtool::upgrade {

// The path of a file that imports this top-level name from here, or may through `*` and uses it.
std::optional<std::string> ImporterOf(RuleContext& context, std::string_view name);
// The path of a file that may read this attribute of the class, as a subclass does.
std::optional<std::string> ReaderOf(RuleContext& context, NodeId class_definition,
                                    std::string_view attribute);
// The path of a file whose text has one of the words.
std::optional<std::string> FileMentioning(RuleContext& context,
                                          std::span<const std::string_view> words);

}  // namespace irtool::upgrade
