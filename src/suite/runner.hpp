#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backend/registry.hpp"
#include "model/results_file.hpp"
#include "suite/known/list.hpp"
#include "suite/remarks.hpp"
#include "suite/settings.hpp"

namespace tracevet::check {
class Checker;
}

namespace tracevet::suite {

struct RunOptions {
  std::vector<std::string> scenarios;  ///< Globs. Empty selects all.
  std::vector<std::string> backends;   ///< Empty selects those that are there.
  std::string fault;                   ///< To inject. It selects the back ends that have it.
  std::map<std::string, std::string> environment;  ///< Reaches the probe and every worker.
  std::string python;
  std::string out;
  std::optional<std::chrono::seconds> time_limit;  ///< In place of each scenario's own.
  /// A command that repeats the run, once a scenario and a back end are added.
  std::vector<std::string> repeat;
  Settings settings;
  KnownFailures known;
  model::Shard shard;
  Idleness idleness = Idleness::error;
  unsigned jobs = 1;       ///< 0 is one for each core, unless a real device is tested.
  bool fail_fast = false;  ///< Stop at the first result that fails.
  bool fork = true;        ///< Where a back end's profile allows it.
  std::optional<Launch> launch;

  /// Takes the back ends that are about to be tested, and may throw Error to refuse them.
  std::function<void(const model::Facts&, const std::vector<std::string>&)> on_probed =
      [](const auto&...) {};
  /// Adds what the caller knows to each report that is saved or returned.
  std::function<model::Results(model::RunReport)> amend = [](auto report) { return report; };

  std::function<void(const std::string&)> on_activity = [](const auto&) {};
  std::function<void(const std::string&)> on_stage = [](const auto&) {};  ///< News that is to stay.
  std::function<void(const model::Result&, std::size_t done, std::size_t total)> on_result =
      [](const auto&...) {};
};

/// Runs each scenario on each back end, keeping results.json current as it goes.
/// Throws Error if it cannot start, or util::Interrupted. Either way no process is left.
model::RunReport run_suite(const backend::Registry& registry, const check::Checker& checker,
                           const RunOptions& options);

/// The part in `run_suite` of every rank but 0 that torchrun started.
void lend_rank(const backend::Registry& registry, const RunOptions& options);

}  // namespace tracevet::suite
