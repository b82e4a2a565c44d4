#pragma once

#include "ci/settings/pipeline.hpp"
#include "ci/workflow/yaml.hpp"

namespace tracevet::ci {

Yaml workflow_concurrency(const Pipeline& pipeline);
Yaml job_concurrency(const Job& job, const Concurrency& concurrency);

}  // namespace tracevet::ci
