#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "integrate/git.hpp"
#include "integrate/overlay/tokens.hpp"

namespace tracevet::integrate {

/// The folder with libkineto.h: the one named, or its like in a checkout or an install prefix.
/// Throws Error if there is none.
std::filesystem::path find_header_folder(const std::filesystem::path& named);

/// Kineto's headers as an installed PyTorch has them. Its own code was compiled against these, so
/// another Kineto can stand in only if it has the same. Headers that only the other has do not
/// count: PyTorch cannot have included one unless a header that both have differs too.
class PublicHeaders {
 public:
  struct Match {
    std::string commit;
    std::string tree;         ///< Kineto's root in that commit.
    std::string description;  ///< Its short id, date and subject.
  };

  explicit PublicHeaders(std::filesystem::path installed);

  /// Throws an Error that shows where a folder's headers differ, and what to do instead.
  void require_same(const std::filesystem::path& folder);
  /// For each of a folder's headers that differs, the first line that does.
  std::vector<std::string> places(const std::filesystem::path& folder) const;
  /// The names of those that differ in a git tree, whose headers are in the folder `within`.
  std::vector<std::string> differing_in(const Git& git, const std::string& tree,
                                        const std::filesystem::path& within);
  /// Looks through the past of the checkout that holds the Kineto at `root`.
  std::optional<Match> newest_match(const std::filesystem::path& root,
                                    const std::filesystem::path& within);

 private:
  const std::vector<Token>& tokens_of(const Git& git, const std::string& blob);

  std::filesystem::path folder_;
  std::map<std::string, std::vector<Token>> headers_;  ///< By path within the folder.
  std::map<std::string, std::vector<Token>> blobs_;    ///< Those read so far, by id.
};

}  // namespace tracevet::integrate
