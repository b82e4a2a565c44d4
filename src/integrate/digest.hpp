#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

namespace tracevet::integrate {

/// By path, each file's fingerprint.
using Listing = std::map<std::string, std::string>;

Listing list_files(const std::filesystem::path& folder, std::span<const std::string> paths);
std::string digest_listing(const Listing& listing);

}  // namespace tracevet::integrate
