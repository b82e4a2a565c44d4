#pragma once

// The first and last jobs of every workflow.

#include <string>

#include "ci/settings/pipeline.hpp"
#include "ci/workflow/yaml.hpp"

namespace tracevet::ci {

Yaml planning_job(const Pipeline& pipeline, const std::string& config_path);

/// GitHub counts a skipped job as passed, so this one always runs and looks at all the others.
Yaml final_job(const Pipeline& pipeline);

}  // namespace tracevet::ci
