#pragma once

#include "model/failure.hpp"

namespace tracevet::model {

/// Whether what `cause` shows to be wrong with a profiler is enough to bring `effect` about.
bool can_explain(const Failure& cause, const Failure& effect);

/// Whether it comes from holding a trace to what the worker or the device knew. Like a missed
/// expectation, that says that something is wrong, where a rule may say what.
bool is_from_the_run(const Failure& failure);

}  // namespace tracevet::model
