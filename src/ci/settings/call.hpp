#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "ci/settings/job_table.hpp"
#include "model/plan.hpp"

namespace tracevet::ci {

/// From GitHub's scopes to their levels.
using Permissions = std::map<std::string, std::string>;

/// The reusable workflow that runs a job's script.
struct Call {
  using Value = std::variant<std::string, std::int64_t, bool>;

  std::string workflow;
  std::map<std::string, Value> inputs;  ///< The user's own.
  /// For each input that tracevet fills in, from linux_job_v2.yml's name for it to this workflow's;
  /// empty if this one has no such input.
  std::map<std::string, std::string, std::less<>> input_names;
  Permissions permissions;  ///< Those that it is known to ask for.

  bool passes_secrets() const;

  /// Absent for a job on a plain runner.
  static std::optional<Call> parse(const JobTable& table, const model::MatrixRow& row);
};

}  // namespace tracevet::ci
