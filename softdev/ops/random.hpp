#pragma once

#include <cstdint>

namespace softdev {

/// Kernels draw numbers as they run, so one stream yields the CPU's numbers for the same seed.
/// Those that are queued or captured already keep the sequence that they were launched with.
void seed_device(std::uint64_t seed);

}  // namespace softdev
