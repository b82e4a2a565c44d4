#include "util/file.hpp"

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::util {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int code = errno) {
  const std::string_view remedy = code == ENOENT   ? "; check the path"
                                  : code == EACCES ? "; check its permissions"
                                  : code == EISDIR ? "; name a file"
                                                   : "";
  throw Error("cannot {} {}: {}{}", verb, quote(path.native()),
              std::generic_category().message(code), remedy);
}

/// Fails where renaming the draft would replace a device or a folder, or cannot work.
fs::path draft_of(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    throw Error("cannot write {}: it is not a regular file; name one", quote(path.native()));
  }
  if (access(path.has_parent_path() ? path.parent_path().c_str() : ".", W_OK) != 0)
    fail("write", path);
  return path.parent_path() / fmt::format(".{}.{}.tmp", path.filename().native(), getpid());
}

}  // namespace

File::File(int descriptor, std::string_view verb, fs::path path)
    : descriptor_(descriptor), path_(std::move(path)) {
  if (descriptor_ < 0) fail(verb, path_);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open(const fs::path& path) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  return {descriptor, "read", path};
}

File File::create(const fs::path& path) {
  return {::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), "write", path};
}

std::size_t File::read(std::span<char> into) const {
  while (true) {
    const ssize_t count = ::read(descriptor_, into.data(), into.size());
    if (count >= 0) return count;
    if (errno != EINTR) fail("read", path_);
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      fail("write", path_);
    }
  }
}

std::size_t File::size() const {
  struct stat status{};
  return fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

bool File::try_lock() const {
  // A file system that has no locks is no reason to refuse work.
  return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

AtomicFile::AtomicFile(const fs::path& path)
    : path_(path), draft_(draft_of(path)), file_(File::create(draft_)) {}

AtomicFile::~AtomicFile() { unlink(draft_.c_str()); }

void AtomicFile::commit() {
  if (fsync(file_.descriptor()) != 0 || rename(draft_.c_str(), path_.c_str()) != 0) {
    fail("write", path_);
  }
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  std::string name = fs::absolute(error ? "/tmp" : parent) / "tracevet-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("create the folder", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const fs::path& path) {
  const File file = File::open(path);
  std::string content;
  std::array<char, 16384> buffer{};
  while (const std::size_t count = file.read(buffer)) content.append(buffer.data(), count);
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("create the folder", path, error.value());
}

}  // namespace tracevet::util
