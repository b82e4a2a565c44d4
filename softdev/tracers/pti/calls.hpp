#pragma once

// The runtime's calls, as those that PyTorch's XPU build would make: each goes to SYCL's Unified
// Runtime, and from there to the Level Zero driver.

#include <cstdint>

#include "tracing/record.hpp"

namespace softdev::xpu {

struct Function {
  std::uint32_t id;
  const char* name;
};

struct Route {
  Function runtime;
  Function driver;
  bool is_core = false;  ///< It starts work.
  bool waits = false;    ///< For work, or asks whether that is done.
};

/// For a blocking copy, the half that starts it.
Route route_of(Api api);
/// A call that would start work, but that a graph has captured.
Route captured_route_of(Api api);

}  // namespace softdev::xpu
