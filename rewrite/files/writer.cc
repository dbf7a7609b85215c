#include "rewrite/files/writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "ir/support/file.h"
#include "ir/tree/source.h"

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

}  // namespace

// A complete copy beside its destination, which is removed unless it takes that place.
class FileWriter::Draft {
 public:
  explicit Draft(std::filesystem::path destination) : destination_(std::move(destination)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  void Fill(std::string_view bytes, const struct stat& like) {
    std::string path = destination_.parent_path() / ".irtool-XXXXXX";
    const Descriptor file(mkstemp(path.data()));
    if (file.get() < 0) Fail();
    path_ = std::move(path);
    // Only root may give a file away; anyone else keeps at least the group, if they are in it.
    [[maybe_unused]] const bool owned =
        fchown(file.get(), like.st_uid, like.st_gid) == 0 ||
        fchown(file.get(), static_cast<uid_t>(-1), like.st_gid) == 0;
    if (!WriteAll(file.get(), bytes) || fchmod(file.get(), like.st_mode) != 0 ||
        fsync(file.get()) != 0)
      Fail();
    if (like.st_nlink > 0) old_ = like;
  }

  void TakePlace(bool may_be_undone) {
    if (old_ && may_be_undone) old_bytes_ = ReadFile(destination_);
    if (std::rename(path_.c_str(), destination_.c_str()) != 0) Fail();
  }

  void Undo() {
    if (!old_) return static_cast<void>(unlink(destination_.c_str()));
    Fill(old_bytes_, *old_);
    TakePlace(false);
  }

  const std::filesystem::path& destination() const { return destination_; }

 private:
  std::filesystem::path destination_;
  std::string path_;
  std::optional<struct stat> old_;  // If the destination was there.
  std::string old_bytes_;
};

FileWriter::FileWriter() = default;

FileWriter::~FileWriter() {
  drafts_.clear();
  for (; !folders_.empty(); folders_.pop_back()) rmdir(folders_.back().c_str());
}

void FileWriter::AddFolder(const std::filesystem::path& folder) {
  if (folder.empty() || access(folder.c_str(), F_OK) == 0) return;
  AddFolder(folder.parent_path());
  if (mkdir(folder.c_str(), 0777) == 0) return folders_.push_back(folder);
  if (errno != EEXIST) Fail();
}

void FileWriter::Add(const std::string& path, std::string_view bytes) {
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) throw InputError("cannot write: it is not a regular file");
    if (access(path.c_str(), W_OK) != 0) Fail();
  } else {
    const mode_t mask = umask(0);
    umask(mask);
    status.st_mode = 0666 & ~mask;
    status.st_uid = static_cast<uid_t>(-1);
    status.st_gid = static_cast<gid_t>(-1);
  }
  std::error_code error;
  const std::filesystem::path destination = std::filesystem::weakly_canonical(path, error);
  if (error) throw InputError("cannot write: " + error.message());
  drafts_.emplace_back(destination).Fill(bytes, status);
}

void FileWriter::Commit() {
  const Uninterrupted uninterrupted;
  for (auto draft = drafts_.begin(); draft != drafts_.end(); ++draft) {
    try {
      draft->TakePlace(/*may_be_undone=*/&*draft != &drafts_.back());
    } catch (const InputError& error) {
      std::for_each(drafts_.begin(), draft, [](Draft& done) { done.Undo(); });
      if (drafts_.size() == 1) throw;
      throw InputError(draft->destination().string() + ": " + error.what());
    }
  }
  folders_.clear();
}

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
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (device.get() < 0 || !WriteAll(device.get(), bytes)) Fail();
    return;
  }
  const Uninterrupted uninterrupted;
  FileWriter writer;
  writer.Add(path, bytes);
  writer.Commit();
}

}  // namespace irtool
