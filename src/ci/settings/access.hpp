#pragma once

#include <map>
#include <string>
#include <vector>

#include "ci/settings/job_table.hpp"

namespace tracevet::ci {

/// What a job is trusted with.
struct Access {
  std::vector<std::string> secrets;
  std::map<std::string, std::string> permissions{{"contents", "read"}};
  /// Why a fork's pull request cannot run it, as "needs an OIDC token"; empty if it can.
  std::string fork_barrier;

  static Access parse(const JobTable& table);
};

}  // namespace tracevet::ci
