// Finds or adds the import that a fix needs.
#pragma once

#include <string>
#include <string_view>

#include "ir/project/project.h"
#include "ir/tree/editor.h"

namespace irtool {

// Where an edit is made, for the imports that it needs.
struct Place {
  Project* project = nullptr;
  Module* module = nullptr;
  NodeId import = kNoNode;  // New imports go after this statement, if there is one.

  Names& names() const { return module->names(); }
};

// How code at `use` can spell any dotted name: through the longest import that leads to it, or else
// through a new import of its module. Throws EditError.
std::string RequireName(Editor& editor, Place place, NodeId use, std::string_view dotted);

void RemoveImport(Editor& editor, NodeId alias);
// Makes an alias import `dotted`. Unless it keeps its name, it takes that one's if that is free.
void RedirectImport(Editor& editor, Place place, NodeId alias, const std::string& dotted,
                    bool keeps_name);
// Likewise for aliases of one statement that go to one module. They keep their names.
void RedirectImports(Editor& editor, Place place,
                     const std::vector<std::pair<NodeId, std::string>>& targets);

// Binds `name` to `dotted` at the top of the file, below the imports that it starts with.
void AddImport(Editor& editor, const std::string& name, const std::string& dotted);

}  // namespace irtool
