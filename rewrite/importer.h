// Finds or adds the import that a fix needs.
#pragma once

#include <string>
#include <string_view>

#include "ir/analysis/names.h"
#include "ir/editor.h"

namespace irtool {

// How code at `use` can spell the module `package.member`. It reuses the file's own alias where
// nothing shadows it, and otherwise adds `from package import member`. Throws EditError.
std::string RequireImport(Editor& editor, Names& names, NodeId use, std::string_view package,
                          std::string_view member);

// Binds `name` to `dotted` at the top of the file, below the imports that it starts with.
void AddImport(Editor& editor, const std::string& name, const std::string& dotted);

}  // namespace irtool
