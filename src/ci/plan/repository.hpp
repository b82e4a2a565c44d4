#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "integrate/git.hpp"

namespace tracevet::ci {

/// The questions that a plan asks of the repository around the current folder. It changes nothing.
/// Each throws Error, with git's complaint, if git cannot answer.
class Repository {
 public:
  Repository();

  bool is_shallow() const;
  /// The full id, if the clone has that commit.
  std::optional<std::string> find_commit(const std::string& revision) const;
  std::optional<std::string> merge_base(const std::string& a, const std::string& b) const;
  /// Of the commit and all its ancestors.
  std::int64_t count_commits(const std::string& commit) const;
  /// "refs/remotes/origin/main" for "origin/HEAD"; empty if it is no branch.
  std::string full_name(const std::string& revision) const;

  /// From the top of the repository, with both sides of a rename. An empty `to` is the working
  /// tree.
  std::vector<std::string> changed_files(const std::string& from, const std::string& to) const;
  std::vector<std::string> tracked_files() const;

 private:
  integrate::Git git_;  ///< At the top of the work tree.
};

}  // namespace tracevet::ci
