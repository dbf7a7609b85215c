// Finds `irtool-clang` and torch's headers, and runs it: one process for each unit.
#pragma once

#include <string>
#include <vector>

#include "ir/cpp/protocol.h"

namespace irtool::cpp {

// By the ending of a file's name.
bool IsCppFile(std::string_view path);
bool IsHeader(std::string_view path);
bool IsCuda(std::string_view path, std::string_view text);
bool HoldsTorchHeaders(const std::string& folder);
// A header of torch's or of the system's.
bool IsForeign(const std::string& real_path);

// Throws InputError.
Source ReadCppFile(const std::string& path);

// The helper or the headers are not there, which is the same for every file.
class SetupError : public InputError {
 public:
  using InputError::InputError;
};

class Helper {
 public:
  // `python` is the interpreter to ask for torch, and `database` the folder of
  // compile_commands.json, or empty. Throws SetupError.
  Helper(const std::string& python, const std::string& database);

  // A request for that file, with its project's likely include folders.
  Request RequestFor(const std::string& real_path, std::string_view text) const;
  // Throws InputError, also if Clang crashes.
  Unit Parse(const Request& request) const;

 private:
  std::string program_;
  Request usual_;
};

}  // namespace irtool::cpp
