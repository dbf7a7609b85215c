#include "ir/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "ir/source.h"

namespace irtool {

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string SystemMessage(const std::string& action) {
  const std::string cause = std::generic_category().message(errno);
  return "cannot " + action + ": " + cause;
}

std::string ReadDescriptor(int descriptor) {
  struct stat status = {};
  fstat(descriptor, &status);
  const auto expected = static_cast<size_t>(status.st_size);
  std::string bytes(std::min(expected, kMaxSourceBytes) + 1, '\0');
  size_t size = 0;
  while (size <= kMaxSourceBytes) {
    if (size == bytes.size()) bytes.resize(std::min(size * 2, kMaxSourceBytes + 1));
    const ssize_t count = read(descriptor, &bytes[size], bytes.size() - size);
    if (count < 0) throw InputError(SystemMessage("read"));
    if (count == 0) break;
    size += static_cast<size_t>(count);
    if (S_ISREG(status.st_mode) && size == expected) break;
  }
  bytes.resize(size);
  return bytes;
}

std::string ReadFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw InputError(SystemMessage("read"));
  return ReadDescriptor(file.get());
}

}  // namespace irtool
