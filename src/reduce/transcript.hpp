#pragma once

#include <span>

#include "reduce/original.hpp"

namespace tracevet::reduce {

/// For a file that has no JSON to copy: its header and these events, as Kineto would write them.
/// The trace must have been read with every arg.
Excerpt transcribe(const trace::Trace& trace, std::span<const trace::EventId> ids);

}  // namespace tracevet::reduce
