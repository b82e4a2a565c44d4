#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tracevet::util {

/// In hexadecimal.
std::string sha256(std::string_view bytes);
/// Throws Error if the file cannot be read. It does not become an input.
std::string sha256_of_file(const std::filesystem::path& path);

/// What tells a file from any other: its digest and whether it may be run, or where it leads.
/// Empty for what is absent, or neither a file nor a symlink.
std::string fingerprint(const std::filesystem::path& path);

}  // namespace tracevet::util
