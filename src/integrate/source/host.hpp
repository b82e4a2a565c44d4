#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "integrate/git.hpp"
#include "integrate/settings.hpp"
#include "integrate/source/swap.hpp"
#include "integrate/steps.hpp"
#include "util/file.hpp"

namespace tracevet::integrate {

/// The checkout in which the candidate is built: the user's own, or a clone that is tracevet's.
class Host {
 public:
  /// Changes nothing. Throws Error for a layout that cannot work.
  explicit Host(const Settings& settings);

  /// For a route that has no host. Throws Error if the run that has the host is still alive.
  static void undo_killed_run(const Settings& settings, const Tell& tell);

  const std::filesystem::path& folder() const { return place_.host; }
  bool is_clone() const { return settings_.checkout.empty(); }
  /// tracevet's notes are in the git folder, where they do not show as changes.
  const Swap::Place& place() const { return place_; }

  /// Makes the clone if need be, shuts out other runs, and undoes what a killed one left.
  void claim(const Tell& tell);
  /// Variables that give git the credentials in 'repository', which the clone does not store.
  Variables credentials() const;
  /// Fetches into the clone, and returns the commit that `ref` names.
  std::string fetch(const std::string& ref, Steps& steps) const;
  /// Resets the clone's tracked files, and keeps a copy of each that had changed.
  void check_out(const std::string& commit, Steps& steps, const Tell& tell) const;
  /// The submodule to be replaced is never fetched.
  void update_submodules(Steps& steps) const;
  /// Empty in a clone that has none yet.
  std::string commit() const;

  /// Throws Error unless Kineto is a submodule or a folder here, with no local changes that a swap
  /// would hide.
  void require_place_for_candidate() const;

 private:
  void make_clone() const;

  const Settings& settings_;
  Swap::Place place_;
  Git git_;
  std::optional<util::File> lock_;
};

}  // namespace tracevet::integrate
