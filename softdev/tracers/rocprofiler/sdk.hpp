#pragma once

// AMD's headers.

#define __HIP_PLATFORM_AMD__ 1  // NOLINT(bugprone-reserved-identifier)

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>
#pragma GCC visibility pop

#include <cstdint>

namespace softdev::rocm {

using Operation = rocprofiler_tracing_operation_t;

/// Agents are the machine's one CPU socket, and then its GPUs. A handle is no device number.
constexpr rocprofiler_agent_id_t host_agent{.handle = 0x5100};

constexpr rocprofiler_agent_id_t agent_of(int device) {
  return {.handle = host_agent.handle + 1 + static_cast<std::uint64_t>(device)};
}

}  // namespace softdev::rocm
