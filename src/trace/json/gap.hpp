#pragma once

#include <cstdint>

#include "trace/record.hpp"

namespace tracevet::trace {

/// What the value in a gap of a skeleton is for.
enum class GapUse : std::uint8_t {
  none,  ///< The skeleton ends here.
  skipped,
  typed,  ///< Only its type counts.
  name,
  pid,
  tid,
  start,
  duration,
  flow_id,
  correlation,
  external_id,
  kept,
};

/// A value that may differ between events that are otherwise written alike.
struct Gap {
  const char* first = nullptr;
  GapUse use = GapUse::none;
  JsonType type = JsonType::null;  ///< For a time, `string` or `real`. If skipped, `null`.
};

}  // namespace tracevet::trace
