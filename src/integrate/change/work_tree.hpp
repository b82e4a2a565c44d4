#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "integrate/change/change.hpp"
#include "integrate/clone.hpp"

namespace tracevet::integrate {

/// A checkout of tracevet's own, in which one version of the candidate after another is built. It
/// borrows the objects of the candidate's repository, and writes nothing there.
///
/// A version is the id of a git tree. Checking one out rewrites only the files that differ, so a
/// build that is incremental stays so.
class WorkTree {
 public:
  struct Applied {
    std::string tree;  ///< Empty if there are conflicts.
    std::vector<std::string> conflicts;
    std::vector<std::string> left_out;
  };

  /// Makes the checkout if need be, and shuts out other runs. Throws Error if it cannot.
  WorkTree(std::filesystem::path folder, std::filesystem::path candidate);

  const std::filesystem::path& folder() const { return folder_; }
  const Git& git() const { return git_; }

  std::string tree_without(const Change& change) const;
  std::string tree_with(const Change& change) const;
  /// Makes in `onto` the change from `before` to `after`, less its tests and documents.
  Applied apply(const std::string& before, const std::string& after, const std::string& onto) const;

  /// Submodules become plain folders. Keeps a copy of any file that someone edited here.
  void check_out(const std::string& tree, const Tell& tell) const;

 private:
  void borrow_objects() const;
  /// It has the candidate's settings and remotes, and writes only here.
  Git candidates_git(const std::filesystem::path& folder) const;
  /// A partial clone lacks those that it never checked out.
  void fetch_missing_files(const std::string& tree) const;
  void forget_lost_version(const Tell& tell) const;
  std::string with_submodules(const std::string& tree) const;

  std::filesystem::path folder_;
  std::filesystem::path candidate_;
  std::optional<util::File> lock_;
  util::TemporaryFolder scratch_;
  Git git_{folder_};
  Variables draft_index_{{"GIT_INDEX_FILE", std::filesystem::absolute(scratch_.path() / "index")}};
  Git draft_{folder_, draft_index_};  ///< Composes trees, apart from the checkout's own index.
};

}  // namespace tracevet::integrate
