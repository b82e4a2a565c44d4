#pragma once

#include "trace/trace.hpp"

namespace tracevet::trace {

/// Fills in `flow`, `stray_finishes` and `spare_ends`, once calls are linked to their work.
///
/// A flow end belongs to the event that it sits on. One that sits on nothing goes to an event of
/// the same correlation that has none, so that a misplaced end does not also look lost.
void link_flows(const Trace& trace, Links& links);

// These come after all other links.

/// Gives a graph's node the finish of the flow from the node before, if it has no other.
void link_node_flows(const Trace& trace, Links& links);
/// Gives work that has no launch the operator at which its flow starts.
void link_operator_flows(const Trace& trace, Links& links);

}  // namespace tracevet::trace
