// Turns a tree back into text. What no edit touched is a copy of the source's bytes.
#pragma once

#include <string>

#include "ir/tree/tree.h"

namespace irtool {

// The whole file, as UTF-8.
std::string Print(const Tree& tree);

// One node's current text. A statement comes with the comments, indent and line end it owns.
std::string Print(const Tree& tree, NodeId id);

// An expression for a label: its line breaks and comments become spaces, and a long one is cut.
std::string OneLine(const Tree& tree, NodeId id);
// At most that many characters, the last of which is then an ellipsis.
std::string Shortened(std::string text, size_t characters);

}  // namespace irtool
