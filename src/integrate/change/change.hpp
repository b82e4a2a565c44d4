#pragma once

#include <string>
#include <vector>

#include "integrate/settings.hpp"

namespace tracevet::integrate {

/// All that the candidate has and its base lacks, committed or not.
struct Change {
  /// Without `base`, that is where the candidate left the default branch. Changes nothing. Throws
  /// Error if git knows no such commit.
  static Change find(const Settings& settings, const std::string& base);

  std::string base;                ///< A commit.
  std::vector<std::string> files;  ///< From the candidate's folder.
  /// Where the host holds the change, the files of PyTorch's own code that are part of it.
  std::vector<std::string> host_files;
};

}  // namespace tracevet::integrate
