// Writing files so that each ends wholly old or wholly new.
#pragma once

#include <string>
#include <string_view>

namespace irtool {

// Creates or replaces a file, keeping its mode, owner and links. Throws InputError.
void WriteFile(const std::string& path, std::string_view bytes);

// False on failure, with errno set.
bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace irtool
