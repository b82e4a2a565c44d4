#pragma once

#include <string>

#include "ci/settings/pipeline.hpp"
#include "ci/workflow/yaml.hpp"

namespace tracevet::ci {

/// One of the user's jobs, on a plain runner or through a reusable workflow.
Yaml hardware_job(const Pipeline& pipeline, const Job& job, const std::string& config_path);

}  // namespace tracevet::ci
