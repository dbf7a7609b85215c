#include "bindings/cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "ir/support/file.h"
#include "ir/tree/source.h"
#include "rewrite/files/writer.h"

namespace irtool::cli {

void PrintResult(std::string_view text) {
  if (!WriteAll(STDOUT_FILENO, text)) throw InputError(SystemMessage("write to standard output"));
}

void PrintMessage(std::string_view text) { WriteAll(STDERR_FILENO, text); }

void PrintDiff(std::string_view diff) {
  if (!WantsColor(STDOUT_FILENO)) return PrintResult(diff);
  std::string painted;
  for (int number = 0; !diff.empty(); ++number) {
    const std::string_view line = diff.substr(0, diff.find('\n'));
    diff.remove_prefix(line.size() + 1);
    const char* code = "0";
    if (line.starts_with('-')) code = "31";
    if (line.starts_with('+')) code = "32";
    if (line.starts_with('@')) code = "36";
    painted.append("\x1b[")
        .append(number < 2 ? "1" : code)
        .append("m")
        .append(line)
        .append("\x1b[0m\n");
  }
  PrintResult(painted);
}

bool WantsColor(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(descriptor) != 0 && (refusal == nullptr || *refusal == '\0');
}

Progress::Progress(size_t total)
    : total_(total), enabled_(total > 1 && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (width_ > 0) PrintMessage("\r" + std::string(width_, ' ') + "\r");
}

void Progress::Show(size_t done) {
  if (!enabled_ || std::chrono::steady_clock::now() < next_update_) return;
  next_update_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  const std::string line = std::to_string(done) + "/" + std::to_string(total_) + " files";
  width_ = line.size();
  PrintMessage("\r" + line);
}

}  // namespace irtool::cli
