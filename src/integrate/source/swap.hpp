#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "integrate/clone.hpp"

namespace tracevet::integrate {

/// While it lives, the candidate is in the place of the host's Kineto. Unless it is that very
/// folder, a symlink to it stands there, and the original waits beside it. Each change is noted in
/// a folder before it is made, so whenever this process dies, the next can tell what to undo.
class Swap {
 public:
  struct Place {
    std::filesystem::path host;
    std::filesystem::path notes;
    bool is_clone = false;  ///< If so, the host is reset before each build, and not put back.
  };

  Swap(Place place, const std::filesystem::path& submodule, const std::filesystem::path& candidate,
       Tell tell);
  Swap(const Swap&) = delete;
  Swap& operator=(const Swap&) = delete;
  ~Swap();

  /// Copies the uncommitted files of the host and the candidate, so that no step can destroy one.
  void keep_edits() const;
  /// Then calls `rewrite`, and has the files that it changes put back with the submodule.
  void undo_later(const std::function<void()>& rewrite) const;

  /// Throws Error if the symlink would lead back to itself. No path may hold a link or a "..".
  static void require_no_cycle(const std::filesystem::path& submodule,
                               const std::filesystem::path& candidate);

  static bool is_in_place(const Place& place);
  /// Does nothing unless `is_in_place`. Throws Error rather than delete anything but the symlink.
  static void undo(const Place& place, const Tell& tell);
  /// Undoes what killed runs did to the candidate, even from another host, or one that is gone.
  static void undo_in_candidate(const Place& place, const std::filesystem::path& candidate,
                                const Tell& tell);

 private:
  Place place_;
  Tell tell_;
  util::File lock_;  ///< On the notes of the candidate.
};

}  // namespace tracevet::integrate
