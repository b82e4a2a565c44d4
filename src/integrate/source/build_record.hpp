#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "util/owned_folder.hpp"

namespace tracevet::integrate {

/// What a finished build was made from. One copy stays with the host, to tell whether the build can
/// be reused, and one travels with the artifacts to whichever machine tests them.
struct BuildRecord {
  std::string backend;
  std::string host_commit;
  std::string candidate;  ///< A digest, as are the next two.
  std::string inputs;
  std::string product;  ///< Changes if what was built is removed, or another build replaces it.

  void save(const std::filesystem::path& folder) const;
  /// Nothing if no build has finished there. Throws Error if the record is damaged.
  static std::optional<BuildRecord> load(const std::filesystem::path& folder);
  /// Notes that the folder's build has begun, and so is no longer whole.
  static void revoke(const std::filesystem::path& folder);
};

util::OwnedFolder artifacts_folder(const std::filesystem::path& folder);
/// Throws Error if the folder has a file that no build wrote, or that has changed since.
void require_own_artifacts(const std::filesystem::path& folder);
/// Leaves the folder there, and empty: an install command must find no file of an earlier build.
void clear_artifacts(const std::filesystem::path& folder);
/// A digest of the names and sizes of the files.
std::string digest_artifacts(const std::filesystem::path& folder);

}  // namespace tracevet::integrate
