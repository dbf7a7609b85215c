// Finds or adds the import that a fix needs.
#pragma once

#include <string>
#include <string_view>

#include "ir/flow/names.h"
#include "ir/tree/editor.h"

namespace irtool {

// How code at `use` can spell any dotted name: through the longest import that leads to it, or else
// through a new import of its module, after the statement `near`. Throws EditError.
std::string RequireName(Editor& editor, Names& names, NodeId use, std::string_view dotted,
                        NodeId near);

// The dotted name that an import binds to `name`; empty if `name` is bound some other way.
std::string ImportedAs(const Tree& tree, NodeId name);

void RemoveImport(Editor& editor, NodeId alias);
// Makes an alias import `dotted`. Unless it keeps its name, it takes that one's if that is free.
void RedirectImport(Editor& editor, Names& names, NodeId alias, const std::string& dotted,
                    bool keeps_name);
// Likewise for aliases of one statement that go to one module. They keep their names.
void RedirectImports(Editor& editor, Names& names,
                     const std::vector<std::pair<NodeId, std::string>>& targets);

// Binds `name` to `dotted` at the top of the file, below the imports that it starts with.
void AddImport(Editor& editor, const std::string& name, const std::string& dotted);

}  // namespace irtool
