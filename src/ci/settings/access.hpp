#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ci/settings/call.hpp"
#include "ci/settings/job_table.hpp"

namespace tracevet::ci {

/// What a job is trusted with.
struct Access {
  std::vector<std::string> secrets;
  Permissions permissions{{"contents", "read"}};
  /// Why a fork's pull request cannot run it, as "needs an OIDC token"; empty if it can.
  std::string fork_barrier;
  /// The same for Dependabot, which gets the permissions but none of the secrets.
  std::string dependabot_barrier;

  static Access parse(const JobTable& table, const std::optional<Call>& call);
};

/// Whether the secret is the job's own token, which every run has.
bool is_job_token(std::string_view secret);

}  // namespace tracevet::ci
