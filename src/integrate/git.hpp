#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tracevet::integrate {

/// Asks git about the checkout that holds a folder. No question changes the checkout.
class Git {
 public:
  using Words = std::vector<std::string>;

  explicit Git(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// What git printed, less the last line end; nothing if it failed.
  std::optional<std::string> try_ask(const Words& words) const;
  /// Throws Error, in git's own words, if it fails.
  std::string ask(const Words& words) const;
  /// The items of an answer to a question that has `-z`.
  Words list(const Words& words) const;

  /// The paths that the index records as submodules, from the folder.
  Words submodules() const;
  /// "." and, at any depth, the submodules that are checked out.
  std::vector<std::filesystem::path> checkouts() const;
  /// The tracked files, here and in submodules, that differ from a commit such as "HEAD", or with
  /// none from the index.
  Words changed_files(const Words& commit = {}) const;

 private:
  Words command(const Words& words) const;

  std::filesystem::path folder_;
};

/// A commit's id as messages give it.
inline std::string abbreviate(const std::string& commit) { return commit.substr(0, 10); }

}  // namespace tracevet::integrate
