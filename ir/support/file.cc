#include "ir/support/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>

#include "ir/tree/source.h"

namespace irtool {

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string SystemMessage(const std::string& action) {
  const std::string cause = std::generic_category().message(errno);
  return "cannot " + action + ": " + cause;
}

std::string ReadDescriptor(int descriptor) {
  std::string bytes;
  char block[size_t{1} << 15];
  while (bytes.size() <= kMaxSourceBytes) {
    const ssize_t count =
        read(descriptor, block, std::min(sizeof block, kMaxSourceBytes + 1 - bytes.size()));
    if (count < 0) throw InputError(SystemMessage("read"));
    if (count == 0) break;
    bytes.append(block, static_cast<size_t>(count));
  }
  return bytes;
}

std::string ReadFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw InputError(SystemMessage("read"));
  return ReadDescriptor(file.get());
}

std::vector<FolderEntry> ListFolder(const std::string& path, std::error_code& error) {
  using enum FolderEntry::Type;
  std::vector<FolderEntry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  while (folder != nullptr) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    struct stat status = {};
    status.st_mode = DTTOIF(entry->d_type);
    if (entry->d_type == DT_UNKNOWN) lstat(PathIn(path, name).c_str(), &status);
    const mode_t mode = status.st_mode;
    entries.push_back({std::string(name), S_ISDIR(mode)                ? kFolder
                                          : S_ISLNK(mode)              ? kLink
                                          : S_ISREG(mode) || mode == 0 ? kFile
                                                                       : kOther});
  }
  error.assign(errno, std::generic_category());
  return entries;
}

std::string ShortPath(const std::string& path) {
  std::error_code ignored;
  const std::string relative =
      std::filesystem::path(path).lexically_relative(std::filesystem::current_path(ignored));
  return relative.empty() || relative.starts_with("../") ? path : relative;
}

std::string RealPath(const std::string& path) {
  std::error_code ignored;
  return path.empty() ? path
                      : std::filesystem::weakly_canonical(AbsolutePath(path), ignored).string();
}

std::string AbsolutePath(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal();
}

}  // namespace irtool
