#pragma once

// The devices, as CUDA describes and numbers them.

#include <cstdint>

#include "tracers/cupti/interface.hpp"
#include "tracing/record.hpp"

namespace softdev {

/// A driver may be newer than the runtime.
constexpr int driver_version = CUDA_VERSION + 10;

constexpr std::uint32_t no_id = CUPTI_SYNCHRONIZATION_INVALID_VALUE;

constexpr std::uint32_t context_id(int device) { return device + 3; }

/// CUPTI numbers the streams of a process, and not those of each device.
constexpr std::uint32_t stream_id(int device, int stream) {
  return stream == no_stream ? no_id : (100 * device) + stream;
}

const cudaDeviceProp& properties_of(int device);

}  // namespace softdev
