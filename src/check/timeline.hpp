#pragma once

#include <optional>

#include "check/audit.hpp"
#include "model/timeline.hpp"

namespace tracevet::check {

/// The events at fault, each with its operator, launch and work. Nothing where a picture would show
/// no relation in time, as for one event alone.
std::optional<model::Timeline> timeline_of(const Fault& fault);

}  // namespace tracevet::check
