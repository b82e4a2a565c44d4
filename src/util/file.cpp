#include "util/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <mutex>
#include <optional>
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

using Identity = std::pair<dev_t, ino_t>;

std::optional<Identity> identity_of(const fs::path& path) {
  struct stat status{};
  const int result = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  if (result != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Identity(status.st_dev, status.st_ino);
}

struct Inputs {
  std::mutex mutex;
  /// With their names, since a new file may get the inode of an input that has been deleted.
  std::multimap<Identity, fs::path> files;
};

Inputs& inputs() {
  static Inputs all;
  return all;
}

}  // namespace

void fail_to(std::string_view verb, const fs::path& path, int code) {
  const std::string_view remedy = code == ENOENT   ? "; check the path"
                                  : code == EACCES ? "; check its permissions"
                                  : code == EISDIR ? "; name a file"
                                  : code == EEXIST ? "; move it away"
                                                   : "";
  throw Error("cannot {} {}: {}{}", verb, quote(path.native()),
              std::generic_category().message(code), remedy);
}

File::File(int descriptor, std::string_view verb, fs::path path)
    : descriptor_(descriptor), path_(std::move(path)) {
  if (descriptor_ < 0) fail_to(verb, path_, errno);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open(const fs::path& path) {
  hold_as_input(path);
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  return {descriptor, "read", path};
}

std::size_t File::read(std::span<char> into) const {
  while (true) {
    const ssize_t count = ::read(descriptor_, into.data(), into.size());
    if (count >= 0) return count;
    if (errno != EINTR) fail_to("read", path_, errno);
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      fail_to("write", path_, errno);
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

std::string read_file(const fs::path& path) {
  const File file = File::open(path);
  std::string content;
  std::array<char, 16384> buffer{};
  while (const std::size_t count = file.read(buffer)) content.append(buffer.data(), count);
  return content;
}

std::string read_text(const fs::path& path) {
  std::string text = read_file(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw Error("{} is UTF-16; save it as UTF-8", quote(path.native()));
  // Or a list whose lines end in CR alone would be one line, and perhaps one comment.
  if (text.find_first_of(std::string_view("\n\0", 2)) == std::string::npos)
    std::ranges::replace(text, '\r', '\n');
  // Files that were joined have one each.
  return replace_all(text, "\xEF\xBB\xBF", "");
}

std::string read_own_file(const fs::path& path) {
  std::string content = read_file(path);
  release_input(path);
  return content;
}

void hold_as_input(const fs::path& path) {
  const std::scoped_lock lock(inputs().mutex);
  if (const auto identity = identity_of(path)) inputs().files.emplace(*identity, path);
}

void release_input(const fs::path& path) {
  const std::scoped_lock lock(inputs().mutex);
  const auto [first, last] = inputs().files.equal_range(identity_of(path).value_or(Identity()));
  const auto held = std::find_if(first, last, [&](const auto& one) { return one.second == path; });
  if (held != last) inputs().files.erase(held);
}

void require_no_input(const fs::path& path) {
  const std::scoped_lock lock(inputs().mutex);
  const auto [first, last] = inputs().files.equal_range(identity_of(path).value_or(Identity()));
  if (std::any_of(first, last,
                  [](const auto& one) { return identity_of(one.second) == one.first; }))
    throw Error("{} is an input, which is never changed; name another file", quote(path.native()));
}

}  // namespace tracevet::util
