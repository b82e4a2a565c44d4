#pragma once

#include <string>
#include <vector>

#include "ci/settings/pipeline.hpp"
#include "model/plan.hpp"

namespace tracevet::ci {

/// Finds patterns that match none of the files, sets that no job uses, and jobs that nothing
/// selects.
model::PlanLint lint(const Pipeline& pipeline, const std::vector<std::string>& files);

}  // namespace tracevet::ci
