#pragma once

#include "diff/shape.hpp"
#include "trace/event.hpp"

namespace tracevet::diff {

/// The shape of a trace's events, without its findings. It must have been read with every arg.
Shape survey(const trace::Trace& trace);

}  // namespace tracevet::diff
