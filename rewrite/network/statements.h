// Statements for a constructor, as text. `\t` at the start of a line is one level of indentation.
#pragma once

#include <string>
#include <vector>

#include "ir/network/network.h"

namespace irtool::network {

using Statements = std::vector<std::string>;

// `owner.name = constructor`, for each.
Statements Assignments(const std::vector<Held>& held, const std::string& owner = "self");
// One statement: the others below a `for` or an `if`.
std::string Under(const std::string& head, const Statements& body);
// Whole lines, in a block that is indented so. `unit` indents one level.
std::string Lines(const Statements& statements, const std::string& indent, const std::string& unit);

// An address is how a constructor names a layer, as `self.layer1[0]`.
std::string Readdressed(const std::string& statement, const std::string& from,
                        const std::string& to);
// False if neither touches a layer that the other does, or a part of one.
bool MayInterfere(const std::string& a, const std::string& b);

}  // namespace irtool::network
