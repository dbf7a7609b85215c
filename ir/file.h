// Reading a whole file.
#pragma once

#include <string>

#include "ir/source.h"

namespace irtool {

// Both throw InputError. They stop one byte past kMaxSourceBytes, which a Source then refuses.
std::string ReadFile(const std::string& path);
std::string ReadDescriptor(int descriptor);
inline Source ReadSource(const std::string& path) { return Source::FromBytes(ReadFile(path)); }

// "cannot ACTION: " and the system's words for errno.
std::string SystemMessage(const std::string& action);

// Closes a file descriptor when it goes out of scope.
class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace irtool
