#pragma once

#include "trace/trace.hpp"

namespace tracevet::trace {

/// Fills in `flow` and `stray_finishes`, once calls are linked to their work.
///
/// A flow end belongs to the event that it sits on. One that sits on nothing goes to an event of
/// the same correlation that has none, so that a misplaced end does not also look lost.
void link_flows(const Trace& trace, Links& links);

}  // namespace tracevet::trace
