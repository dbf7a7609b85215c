// The part of `irtool._core` that `SymbolTree` stands on.
#pragma once

#include <pybind11/pybind11.h>

namespace irtool {

void BindNetwork(pybind11::module_& module);
// The interpreter that is running.
std::string OwnPython();

}  // namespace irtool
