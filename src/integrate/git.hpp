#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "integrate/environment.hpp"

namespace tracevet::integrate {

/// Asks git about the checkout that holds a folder.
class Git {
 public:
  using Words = std::vector<std::string>;

  explicit Git(std::filesystem::path folder, Variables environment = {})
      : folder_(std::move(folder)), environment_(std::move(environment)) {}

  /// What git printed, less the last line end; nothing if it failed.
  std::optional<std::string> try_ask(const Words& words) const;
  /// Throws Error, in git's own words, if it fails.
  std::string ask(const Words& words) const;
  /// The items of an answer to a question that has `-z`.
  Words list(const Words& words) const;
  /// Adds the `items` to the words, as many at a time as a command line takes.
  void ask_in_batches(const Words& words, const Words& items) const;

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
  Variables environment_;
};

/// Whether `path` is the folder or lies below it. Neither may hold a link or a "..".
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// A commit's id as messages give it.
inline std::string abbreviate(const std::string& commit) { return commit.substr(0, 10); }

}  // namespace tracevet::integrate
