#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace tracevet::integrate {

/// SHA-256, in hexadecimal. Throws Error if the file cannot be read.
std::string digest_file(const std::filesystem::path& file);
std::string digest_text(std::string_view text);

/// By path, what tells a file from any other: its digest and whether it may be run, or where it
/// leads. What is absent, or neither a file nor a link, has an empty text.
using Listing = std::map<std::string, std::string>;

Listing list_files(const std::filesystem::path& folder, std::span<const std::string> paths);
std::string digest_listing(const Listing& listing);

}  // namespace tracevet::integrate
