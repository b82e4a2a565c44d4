#pragma once

#include <cstdint>
#include <functional>

namespace softdev {

enum class WorkKind : std::uint8_t { kernel, copy, memset };

/// One thing for a stream to do. A graph runs the same `Work` at every replay.
struct Work {
  WorkKind kind = WorkKind::kernel;
  const char* name = "";
  std::int64_t bytes = 0;  ///< Moved by a copy or memset; of all operands, for a kernel.
  std::int64_t flops = 0;  ///< Counted for matrix products and convolutions only.
  std::function<void()> body;
};

}  // namespace softdev
