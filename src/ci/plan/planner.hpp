#pragma once

#include "ci/plan/change.hpp"
#include "ci/settings/pipeline.hpp"
#include "model/plan.hpp"

namespace tracevet::ci {

model::Plan make_plan(const Pipeline& pipeline, const Change& change);

}  // namespace tracevet::ci
