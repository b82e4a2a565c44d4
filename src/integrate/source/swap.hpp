#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace tracevet::integrate {

using Tell = std::function<void(const std::string&)>;

/// While it lives, a symlink to the candidate stands in a submodule's place, and the original waits
/// beside it. Each change is noted in a folder before it is made, so whenever this process dies,
/// the next can tell what to undo.
class Swap {
 public:
  struct Place {
    std::filesystem::path host;
    std::filesystem::path notes;
  };

  Swap(Place place, const std::filesystem::path& submodule, const std::filesystem::path& candidate,
       Tell tell);
  Swap(const Swap&) = delete;
  Swap& operator=(const Swap&) = delete;
  ~Swap();

  /// Calls `rewrite`, and has the tracked files that it changes put back with the submodule.
  void undo_later(const std::function<void()>& rewrite) const;

  /// Throws Error if the symlink would lead back to itself. No path may hold a link or a "..".
  static void require_no_cycle(const std::filesystem::path& submodule,
                               const std::filesystem::path& candidate);

  static bool is_in_place(const Place& place);
  /// Does nothing unless `is_in_place`. Throws Error rather than delete anything but the symlink.
  static void undo(const Place& place, const Tell& tell);

 private:
  Place place_;
  Tell tell_;
};

}  // namespace tracevet::integrate
