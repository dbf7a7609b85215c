// `irtool completion SHELL`
#pragma once

#include <string>
#include <string_view>

namespace irtool::cli {

// A script for bash or zsh, made from the tables that give the help.
std::string CompletionScript(std::string_view shell);

}  // namespace irtool::cli
