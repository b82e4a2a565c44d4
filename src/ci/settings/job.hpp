#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ci/pattern.hpp"
#include "ci/settings/access.hpp"
#include "ci/settings/call.hpp"
#include "ci/settings/matrix.hpp"
#include "ci/settings/triggers.hpp"

namespace tracevet::backend {
class Registry;
}

namespace tracevet::ci {

struct Pipeline;

/// Where a job runs. Like all of a job's text, these may hold `${{ matrix.KEY }}`.
struct Machine {
  std::vector<std::string> runner;  ///< Labels.
  std::string container;
  std::string container_options;
  std::int64_t timeout_minutes = 0;
  std::string backend;
  std::string architecture;
  std::string warp_size;
  bool is_checked = false;  ///< By `tracevet doctor`, before the command.
};

/// What a job does, in this order.
struct Work {
  bool checks_out_head = false;             ///< Of a pull request, in place of its merge.
  std::string submodules;                   ///< "true", "recursive" or empty.
  std::optional<std::int64_t> fetch_depth;  ///< Commits; 0 for all.
  std::map<std::string, std::string> environment;
  std::string setup;
  std::string install;  ///< Empty if the job does not install tracevet.
  std::string prepare;
  std::string command;          ///< Empty for the suite.
  bool leaves_results = false;  ///< A results.json.
  bool leaves_junit = false;    ///< One or more JUnit files, beside that.
  std::vector<std::string> artifacts;

  bool has_report() const { return leaves_results || leaves_junit; }
};

struct Concurrency {
  std::string group;
  bool per_ref = true;
  bool cancel_superseded = false;
};

struct Job {
  std::string name;
  std::size_t line = 0;

  Triggers triggers;
  /// Indexes of the pipeline's path sets. Absent if any change selects it.
  std::optional<std::vector<std::size_t>> path_sets;
  bool scarce = false;
  std::string disabled;  ///< Why; empty if it is not.
  std::vector<std::string> needs;

  std::vector<Leg> legs;
  Machine machine;
  Work work;
  Access access;
  std::optional<Call> call;
  std::optional<Concurrency> concurrency;

  /// Its keys are those of every leg.
  const model::MatrixRow& first_row() const { return legs.front().values; }
  bool is_sharded() const { return !first_row().empty() && first_row().back().first == shard_key; }

  /// Reads all but the paths, and leaves `needs` unchecked: both concern the whole pipeline.
  static Job parse(std::string name, const JobTable& table, const Pipeline& pipeline,
                   const backend::Registry& backends);
};

}  // namespace tracevet::ci
