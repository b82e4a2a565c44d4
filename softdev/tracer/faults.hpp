#pragma once

// Makes the tracer misbehave as vendors' tracers have. No other code knows how: a fault tampers
// with the honest records of a finished recording. backends/soft.toml sums up each one.

#include <string_view>

#include "tracer/record.hpp"

namespace softdev {

/// Throws, listing the faults, if there is none of this name. An empty name restores honesty.
void inject_fault(std::string_view name);

/// Empty if the tracer is honest.
std::string_view injected_fault();

void apply_injected_fault(Records& records);

}  // namespace softdev
