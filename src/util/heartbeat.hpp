#pragma once

#include <chrono>
#include <filesystem>
#include <thread>

namespace tracevet::util {

/// Keeps a file's time current while it lives. After a kill, that tells what this process and its
/// children changed from what someone changed later.
class Heartbeat {
 public:
  /// What is written after the last beat will be taken for a user's, so the default is quick.
  explicit Heartbeat(const std::filesystem::path& file,
                     std::chrono::milliseconds interval = std::chrono::milliseconds(3));

  /// Whether `path` is there, and has not changed in any way since the last beat of `file`,
  /// or since `grace` after it.
  static bool saw_last_change(const std::filesystem::path& file, const std::filesystem::path& path,
                              std::chrono::seconds grace = {});

 private:
  std::jthread thread_;
};

}  // namespace tracevet::util
