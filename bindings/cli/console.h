// Results go to standard output; messages and progress to standard error.
#pragma once

#include <chrono>
#include <string_view>

namespace irtool::cli {

// Throws InputError if the text cannot be written.
void PrintResult(std::string_view text);
void PrintMessage(std::string_view text);
// Like PrintResult, in colour on a terminal.
void PrintDiff(std::string_view diff);

bool WantsColor(int descriptor);

// A line on a terminal that counts files, and is erased at the end.
class Progress {
 public:
  explicit Progress(size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Show(size_t done);

 private:
  size_t total_;
  bool enabled_;
  size_t width_ = 0;
  std::chrono::steady_clock::time_point next_update_;
};

}  // namespace irtool::cli
