#pragma once

#include "model/failure.hpp"

namespace tracevet::model {

/// Whether what `cause` shows to be wrong with a profiler is enough to bring `effect` about.
bool can_explain(const Failure& cause, const Failure& effect);

}  // namespace tracevet::model
