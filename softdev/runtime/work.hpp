#pragma once

#include <cstdint>
#include <functional>

#include "tracing/record.hpp"

namespace softdev {

/// One thing for a stream to do. A graph runs the same `Work` at every replay.
struct Work {
  Api api = Api::launch_kernel;  ///< The call that starts it, which also tells its kind.
  const char* name = "";
  std::int64_t bytes = 0;  ///< Moved by a copy or memset; of all operands, for a kernel.
  std::int64_t flops = 0;  ///< Counted for matrix products and convolutions only.
  Endpoint from;
  Endpoint to;
  std::function<void()> body;
};

}  // namespace softdev
