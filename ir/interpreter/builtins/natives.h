// The built-in functions and methods that cannot be written in Python, or would be slow there.
// The others are in library/builtins.py.
#pragma once

#include <span>

#include "ir/interpreter/language.h"

namespace irtool::interpreter {

std::span<const Native> ObjectNatives();
std::span<const Native> ContainerNatives();
std::span<const Native> TextNatives();
std::span<const Native> NumberNatives();
std::span<const Native> LayerNatives();
std::span<const Native> SystemNatives();
std::span<const Native> ShapeNatives();  // In ../shapes/.

// Each raises TypeError for an argument that is missing or of another type.
Datum Required(Machine& m, const Arguments& arguments, size_t position);
const std::string& TextAt(Machine& m, const Arguments& arguments, size_t position);
int64_t IntegerAt(Machine& m, const Arguments& arguments, size_t position);
double RealAt(Machine& m, const Arguments& arguments, size_t position);

// For a `__new__` whose first argument is a subclass of the built-in class of `plain`.
Datum AsInstanceOf(Machine& m, const Arguments& arguments, Datum plain);

}  // namespace irtool::interpreter
