#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "model/results_file.hpp"
#include "util/file.hpp"
#include "util/owned_folder.hpp"

namespace tracevet::suite {

/// Where a run keeps results.json, and a folder BACKEND/SCENARIO for each result. It replaces only
/// what an earlier run wrote, and one run at a time may use it.
class OutFolder {
 public:
  static constexpr std::string_view default_path = "tracevet-out";
  static constexpr std::string_view results_name = "results.json";
  static constexpr std::string_view profiles_name = "tracevet-profiles.toml";

  using Claim = std::unique_ptr<util::OwnedFolder::Claim>;

  explicit OutFolder(std::filesystem::path path);

  /// Throws Error if something that is not tracevet's is in the way.
  std::filesystem::path folder_for(const std::string& backend, const std::string& scenario) const;
  /// Removes an earlier run's files from a folder from `folder_for`. Those that appear there while
  /// the claim lives are this run's.
  [[nodiscard]] static Claim claim(const std::filesystem::path& folder);

  void save(const model::Results& results) const;
  /// Adds to the results that the folder holds, if any, that a run there could not do its job, so
  /// that an earlier run's do not pass for its own. Never throws.
  static void note_failure(const std::filesystem::path& path, std::string_view reason);
  /// Keeps the user's own profiles, if any, without which nobody else could judge the traces.
  void save_profiles(const std::string& toml) const;

 private:
  std::filesystem::path path_;
  util::File lock_;
};

}  // namespace tracevet::suite
