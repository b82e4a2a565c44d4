#include "util/heartbeat.hpp"

#include <utility>

#include <sys/stat.h>

#include "util/file.hpp"
#include "util/signals.hpp"

namespace tracevet::util {

namespace fs = std::filesystem;

Heartbeat::Heartbeat(const fs::path& file, std::chrono::milliseconds interval) {
  const BlockedSignals blocked;
  thread_ = std::jthread([opened = File::append_to(file), interval](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(interval))
      futimens(opened.descriptor(), nullptr);
  });
}

bool Heartbeat::saw_last_change(const fs::path& file, const fs::path& path,
                                std::chrono::seconds grace) {
  struct stat beat{};
  struct stat other{};
  // No editor or `cp -p` can set the time of the last change of status.
  return stat(file.c_str(), &beat) == 0 && lstat(path.c_str(), &other) == 0 &&
         std::pair(other.st_ctim.tv_sec, other.st_ctim.tv_nsec) <
             std::pair(beat.st_mtim.tv_sec + grace.count(), beat.st_mtim.tv_nsec);
}

}  // namespace tracevet::util
