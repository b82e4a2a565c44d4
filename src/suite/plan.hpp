#pragma once

#include <span>
#include <vector>

#include "suite/attempt.hpp"
#include "suite/machine.hpp"
#include "suite/runner.hpp"

namespace tracevet::suite {

struct Plan {
  std::vector<Case> cases;                  ///< Of this shard, with no folders yet.
  std::vector<model::PlannedCase> planned;  ///< Of all shards.
  std::vector<model::Notice> notices;
};

/// Pairs the scenarios with the back ends that are wanted and there. Throws Error if that leaves
/// this shard nothing.
Plan plan_run(const backend::Registry& registry, const Demands& demands,
              std::vector<Scenario> scenarios, const Probed& probed, const RunOptions& options);

}  // namespace tracevet::suite
