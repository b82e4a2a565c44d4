#include "util/sha256.hpp"

#include <array>
#include <cerrno>
#include <cstdint>

#include <sha2.h>

#include "util/file.hpp"

namespace tracevet::util {

namespace fs = std::filesystem;

std::string sha256(std::string_view bytes) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
                    digits.data());
}

std::string sha256_of_file(const fs::path& path) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
  if (SHA256File(path.c_str(), digits.data()) == nullptr) fail_to("read", path, errno);
  return digits.data();
}

std::string fingerprint(const fs::path& path) {
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(path, absent);
  if (fs::is_symlink(status)) return "-> " + fs::read_symlink(path).native();
  if (!fs::is_regular_file(status)) return "";
  const bool may_run = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
  return (may_run ? "x " : "") + sha256_of_file(path);
}

}  // namespace tracevet::util
