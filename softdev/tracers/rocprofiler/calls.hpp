#pragma once

// The runtime's calls, as the HIP calls that PyTorch's ROCm build would make.

#include <span>

#include "tracers/rocprofiler/sdk.hpp"
#include "tracers/shape.hpp"
#include "tracing/record.hpp"

namespace softdev::rocm {

struct HipCall {
  Api api;
  Operation operation;
  const char* name;
};

/// PyTorch asks this before it starts any work. No trace should show it.
constexpr Operation device_query = ROCPROFILER_HIP_RUNTIME_API_ID_hipGetDevice;

std::span<const HipCall> hip_calls();
Operation operation_of(Api api);
hipMemcpyKind memcpy_kind_of(const Record& call);

/// A kernel's Shape, in HIP's types.
struct Geometry {
  rocprofiler_dim3_t blocks{};
  rocprofiler_dim3_t block{};
  std::uint32_t shared_bytes = 0;

  explicit Geometry(const Record& kernel);
  rocprofiler_dim3_t threads() const {
    return {blocks.x * block.x, blocks.y * block.y, blocks.z * block.z};
  }
};

/// What a callback is given of the call's arguments.
rocprofiler_callback_tracing_hip_api_data_t payload_of(const Record& call);

}  // namespace softdev::rocm
