#include "rewrite/writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "ir/file.h"
#include "ir/source.h"

namespace irtool {
namespace {

[[noreturn]] void Fail() { throw InputError(SystemMessage("write")); }

// Holds back Ctrl-C and the like until the file is whole.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// A complete copy beside its destination, which is removed unless it takes that place.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& destination)
      : path_((destination.parent_path() / ".irtool-XXXXXX").string()),
        file_(mkstemp(path_.data())) {
    if (file_.get() < 0) Fail();
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  void Fill(std::string_view bytes, const struct stat& like) {
    // Only root may give a file away; anyone else keeps at least the group, if they are in it.
    [[maybe_unused]] const bool owned =
        fchown(file_.get(), like.st_uid, like.st_gid) == 0 ||
        fchown(file_.get(), static_cast<uid_t>(-1), like.st_gid) == 0;
    if (!WriteAll(file_.get(), bytes) || fchmod(file_.get(), like.st_mode) != 0 ||
        fsync(file_.get()) != 0)
      Fail();
  }
  void MoveTo(const std::filesystem::path& destination) {
    if (std::rename(path_.c_str(), destination.c_str()) != 0) Fail();
  }

 private:
  std::string path_;
  Descriptor file_;
};

bool Overwrite(int descriptor, std::string_view bytes) {
  return lseek(descriptor, 0, SEEK_SET) == 0 && WriteAll(descriptor, bytes) &&
         ftruncate(descriptor, static_cast<off_t>(bytes.size())) == 0 && fsync(descriptor) == 0;
}

// Renaming would part the file from its other hard links, so it is overwritten, and restored if
// that fails.
void WriteShared(const std::string& path, std::string_view bytes) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (file.get() < 0) Fail();
  const std::string before = ReadDescriptor(file.get());
  if (Overwrite(file.get(), bytes)) return;
  const std::string message = SystemMessage("write");
  Overwrite(file.get(), before);
  throw InputError(message);
}

}  // namespace

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

void WriteFile(const std::string& path, std::string_view bytes) {
  struct stat status = {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (device.get() < 0 || !WriteAll(device.get(), bytes)) Fail();
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) Fail();
  if (!exists) {
    const mode_t mask = umask(0);
    umask(mask);
    status.st_mode = 0666 & ~mask;
    status.st_uid = static_cast<uid_t>(-1);
    status.st_gid = static_cast<gid_t>(-1);
  }

  std::error_code error;
  const std::filesystem::path destination = std::filesystem::weakly_canonical(path, error);
  if (error) throw InputError("cannot write: " + error.message());
  const Uninterrupted uninterrupted;
  Draft draft(destination);
  draft.Fill(bytes, status);  // For a shared file, this shows that there is room.
  status.st_nlink > 1 ? WriteShared(path, bytes) : draft.MoveTo(destination);
}

}  // namespace irtool
