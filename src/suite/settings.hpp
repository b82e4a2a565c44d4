#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/table.hpp"
#include "model/run_report.hpp"

namespace tracevet::suite {

/// What the device under test must be. What is empty or 0 is not required.
struct Hardware {
  std::string architecture;  ///< A glob.
  std::int64_t warp_size = 0;

  bool is_required() const { return !architecture.empty() || warp_size > 0; }
};

/// This process's place among those that torchrun started.
struct Launch {
  int rank = 0;
  int world_size = 1;
  int local_rank = 0;
  int local_world_size = 1;

  /// Empty unless torchrun started several.
  static std::optional<Launch> from_environment();
};

/// "2/3". Throws Error if it is anything else.
model::Shard parse_shard(std::string_view text);

struct Settings {
  std::vector<std::string> scenario_folders;
  Hardware hardware;
  std::string profiles;  ///< The user's `[backends]` table, as TOML, to keep with the results.

  /// Reads the `[run]` table, whose folders are relative to `config_file`. EXPECTED_ROCM_ARCH and
  /// EXPECTED_WARP_SIZE override it.
  static Settings parse(const config::Table& root, const std::filesystem::path& config_file);
};

}  // namespace tracevet::suite
