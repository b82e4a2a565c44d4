#pragma once

// Makes a tracer misbehave as vendors' tracers have. No other code knows how: a fault tampers with
// honest records on their way to the tracer. backends/soft.toml sums up each one.

#include <string>

#include "tracing/tracer.hpp"

namespace softdev {

/// The tracer as the runtime is to see it. The names are separated by commas, and none leaves it
/// honest. Throws, listing the faults, if one is unknown.
Tracer& with_faults(Tracer& tracer, const std::string& names);

/// Empty if the tracer is honest.
std::string injected_faults();

/// A tracer calls these as the profiler turns it on and off, without holding the process mutex.
void recording_starts();
void recording_stops();

}  // namespace softdev
