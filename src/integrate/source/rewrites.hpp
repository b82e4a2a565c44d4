#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tracevet::integrate {

/// Puts back the tracked files of a checkout that changed between `begin` and `end`, as converting
/// the sources for ROCm changes them. All that it knows is in `notes`, for any later process.
class Rewrites {
 public:
  Rewrites(std::filesystem::path checkout, const std::filesystem::path& notes)
      : checkout_(std::move(checkout)),
        notes_(notes / "rewrites"),
        displaced_(notes / "displaced") {}

  void begin() const;
  /// Fixes the list, so that what the user edits during the hour of a build is left alone.
  void end() const;
  /// Returns what to tell the user, if it put any file back. What it replaces is kept.
  std::string undo() const;

 private:
  std::vector<std::string> changed_since_begin() const;

  std::filesystem::path checkout_;
  std::filesystem::path notes_;
  std::filesystem::path displaced_;
};

}  // namespace tracevet::integrate
