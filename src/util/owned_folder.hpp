#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "util/heartbeat.hpp"

namespace tracevet::util {

/// A folder that tracevet and its children fill, and that users may add to. A hidden list in it has
/// the fingerprint of each file that appeared during a Claim, and only those are ever removed.
class OwnedFolder {
 public:
  /// Says which files are tracevet's in a folder that has no list: one from the first release, or
  /// one that was copied without its hidden files.
  using Guess = std::function<bool(const std::filesystem::path& file)>;

  /// Changes nothing. `names` is a glob for the files that a claim may write.
  OwnedFolder(std::filesystem::path path, Guess guess, std::string names = "*");

  const std::filesystem::path& path() const { return path_; }
  /// It has files, and no sign that tracevet has ever been there.
  bool is_foreign() const;
  /// The files that tracevet did not write.
  std::vector<std::filesystem::path> strangers() const;
  /// Throws Error if a file of tracevet's has been edited: it can be neither kept nor removed.
  void require_no_edits() const;
  /// Leaves the folder there, with only the strangers in it. Throws as `require_no_edits` does.
  void clear() const;

  class Claim;

 private:
  /// By name, the fingerprint of each file that tracevet wrote. A stranger has none.
  using Files = std::map<std::string, std::string>;

  bool has_list() const;
  std::vector<std::string> present() const;
  bool was_written_before_a_kill(const std::filesystem::path& file) const;
  Files files() const;
  void save(const Files& files) const;

  std::filesystem::path path_;
  Guess guess_;
  std::string names_;
};

/// What is written in the folder while this lives is tracevet's, even if the process is killed.
class OwnedFolder::Claim {
 public:
  explicit Claim(OwnedFolder folder);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

 private:
  OwnedFolder folder_;
  Files before_;
  std::optional<Heartbeat> heartbeat_;
};

}  // namespace tracevet::util
