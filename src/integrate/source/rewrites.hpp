#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "util/heartbeat.hpp"

namespace tracevet::integrate {

/// Puts back the files of a checkout that a step rewrote, as converting the sources for ROCm does.
/// A file is put back only while it holds what the step left in it. All that this knows is in
/// `notes`, for any later process.
class Rewrites {
 public:
  /// Any text that it replaces or no longer needs goes to `displaced`, beside `notes`. The folders
  /// that are `apart` are not its concern.
  Rewrites(std::filesystem::path checkout, std::filesystem::path notes,
           std::vector<std::filesystem::path> apart = {})
      : checkout_(std::move(checkout)), notes_(std::move(notes)), apart_(std::move(apart)) {}

  /// Copies the files of which git has no copy.
  void begin() const;
  /// What changes from now until `end`, or until the heartbeat dies with the process, is the
  /// step's.
  util::Heartbeat watch() const;
  void end() const;
  /// Returns what to tell the user.
  std::vector<std::string> undo() const;

 private:
  using Names = std::vector<std::string>;

  Names own(Names names) const;
  Names changed_since_begin() const;
  bool changed_while_watched(const std::string& name) const;
  void put_back(const std::string& name, bool was_copied) const;
  void discard_notes() const;

  std::filesystem::path checkout_;
  std::filesystem::path notes_;
  std::vector<std::filesystem::path> apart_;
};

}  // namespace tracevet::integrate
