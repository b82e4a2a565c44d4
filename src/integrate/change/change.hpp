#pragma once

#include <string>
#include <vector>

#include "integrate/change/base.hpp"

namespace tracevet::integrate {

/// All that the candidate has and its base lacks, committed or not.
struct Change {
  /// Changes nothing. Throws Error if a part of it could not be built.
  static Change find(const Settings& settings, const Base& base);

  /// One line, by which a user can tell a wrong base.
  std::string describe() const;

  Base base;
  std::vector<std::string> files;  ///< From the candidate's folder.
  /// New files that look like sources, and that a work tree will not have.
  std::vector<std::string> stray_files;

  // Where the host holds the change, its tracked files that are part of it.
  std::vector<std::string> host_code;
  std::vector<std::string> other_host_files;
};

}  // namespace tracevet::integrate
