#pragma once

#include "trace/trace.hpp"

namespace tracevet::trace {

/// Joins operators to calls, calls to device work, and both to their flows. The trace's events
/// must have their kinds; its own links are not used.
Links link_events(const Trace& trace, unsigned threads);

}  // namespace tracevet::trace
