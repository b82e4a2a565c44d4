#pragma once

#include <optional>

#include "check/audit.hpp"
#include "model/timeline.hpp"

namespace tracevet::check {

/// The events at fault, each with its operator, launch and work. Nothing where a picture would show
/// no relation in time, as for one event alone.
std::optional<model::Timeline> timeline_of(const Violation& violation);

/// The recording's own slice, if there is one. As a violation's `other`, it is drawn beside an
/// event that has no relatives to be measured against.
Event session_of(const Trace& trace);

}  // namespace tracevet::check
