// The only calls in the program that create, replace, rename or remove a file.

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <random>
#include <set>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/secrets.hpp"
#include "util/signals.hpp"
#include "util/text.hpp"

namespace tracevet::util {

namespace fs = std::filesystem;

namespace {

constexpr mode_t usual_mode = 0666;

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// A passing name beside a file. No signal that can wait is taken while something may have it.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : path_(folder_of(target) / fmt::format(".tracevet-{:08x}.tmp", std::random_device()())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  const char* name() const { return path_.c_str(); }
  void replace(const fs::path& target) const {
    if (rename(name(), target.c_str()) != 0) fail_to("write", target, errno);
  }

 private:
  BlockedSignals blocked_;
  fs::path path_;
};

/// Throws Error where writing would replace an input, a device or a folder, or cannot work.
fs::path writable_target(const fs::path& path) {
  require_no_input(path);
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error.value() == ELOOP) fail_to("write", path, ELOOP);
  if (fs::exists(status) && !fs::is_regular_file(status))
    throw Error("cannot write {}: it is not a regular file; name one", quote(path.native()));
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail_to("write", path, errno);
  fs::path target = path;
  while (fs::is_symlink(target, error)) {
    // Such as /dev/stdout. It may lead to a log that the shell is appending to.
    if (fs::canonical(folder_of(target), error).native().starts_with("/proc/"))
      throw Error("cannot write {}: it is not a regular file; name one", quote(path.native()));
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

File nameless_file(const fs::path& target, const fs::path& shown) {
  int descriptor = open(folder_of(target).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, usual_mode);
  if (descriptor >= 0) return {descriptor, "write", shown};
  // NFS has no O_TMPFILE.
  const Draft draft(target);
  descriptor = open(draft.name(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, usual_mode);
  return {descriptor, "write", shown};
}

/// Gives it the owner, as far as it may, and the mode of the file that it is to replace.
void finish(const File& file, const fs::path& target) {
  if (struct stat old{}; stat(target.c_str(), &old) == 0) {
    if (fchown(file.descriptor(), old.st_uid, old.st_gid) != 0 &&
        fchown(file.descriptor(), static_cast<uid_t>(-1), old.st_gid) != 0)
      old.st_mode &= ~S_IRWXG | (old.st_mode << 3U);  // Another group gets no more than anyone.
    fchmod(file.descriptor(), old.st_mode & ACCESSPERMS);
  }
  if (fsync(file.descriptor()) != 0) fail_to("write", target, errno);
}

struct TemporaryFolders {
  std::mutex mutex;
  std::set<fs::path> paths;
};

TemporaryFolders& temporary_folders() {
  static TemporaryFolders all;
  return all;
}

bool is_scratch(const fs::path& folder) {
  const std::scoped_lock lock(temporary_folders().mutex);
  for (fs::path path = folder; path.has_relative_path(); path = path.parent_path()) {
    if (temporary_folders().paths.contains(path) ||
        path.filename().native().starts_with(".tracevet-"))
      return true;
  }
  return false;
}

}  // namespace

File File::create(const fs::path& path) {
  return {::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, usual_mode), "write", path};
}

File File::append_to(const fs::path& path) {
  require_no_input(path);
  return {::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, usual_mode), "write",
          path};
}

AtomicFile::AtomicFile(const fs::path& path)
    : path_(path), target_(writable_target(path)), file_(nameless_file(target_, path)) {}

void AtomicFile::commit() const {
  require_no_input(path_);
  finish(file_, target_);
  const Draft draft(target_);
  const std::string own = fmt::format("/proc/self/fd/{}", file_.descriptor());
  if (linkat(AT_FDCWD, own.c_str(), AT_FDCWD, draft.name(), AT_SYMLINK_FOLLOW) != 0) {
    // Only a file from O_TMPFILE can be given a name.
    const File copy = File::create(draft.name());
    finish(copy, target_);
    const std::size_t size = file_.size();
    for (off_t done = 0; std::cmp_less(done, size);) {
      if (sendfile(copy.descriptor(), file_.descriptor(), &done, size - done) <= 0)
        fail_to("write", path_, errno);
    }
    finish(copy, target_);
  }
  draft.replace(target_);
}

void write_file(const fs::path& path, std::string_view text) {
  write_verbatim(path, mask_secrets(text));
}

void write_verbatim(const fs::path& path, std::string_view content) {
  const AtomicFile file(path);
  file.write(content);
  file.commit();
}

void copy_over(const fs::path& from, const fs::path& to) {
  make_folder(folder_of(to));
  const Draft draft(to);
  std::error_code error;
  fs::copy(from, draft.name(), fs::copy_options::copy_symlinks, error);
  if (error) fail_to("write", to, error.value());
  draft.replace(to);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail_to("create the folder", path, error.value());
}

void move_path(const fs::path& from, const fs::path& to) {
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(to, absent);
  if (fs::exists(status) && !fs::is_directory(status)) fail_to("replace", to, EEXIST);
  if (rename(from.c_str(), to.c_str()) != 0) fail_to("move", from, errno);
}

bool remove_file(const fs::path& path) {
  std::error_code error;
  if (!fs::is_symlink(path, error)) require_no_input(path);
  const bool was_there = fs::remove(path, error);
  if (error && error.value() != ENOTEMPTY) fail_to("remove", path, error.value());
  return was_there;
}

void remove_scratch(const fs::path& folder) {
  std::error_code ignored;
  if (is_scratch(folder)) fs::remove_all(folder, ignored);
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  std::string name = fs::absolute(error ? "/tmp" : parent) / "tracevet-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to("create the folder", name, errno);
  path_ = name;
  const std::scoped_lock lock(temporary_folders().mutex);
  temporary_folders().paths.insert(path_);
}

TemporaryFolder::~TemporaryFolder() {
  remove_scratch(path_);
  const std::scoped_lock lock(temporary_folders().mutex);
  temporary_folders().paths.erase(path_);
}

}  // namespace tracevet::util
