#pragma once

#include <cstdlib>
#include <string>

#include <fmt/format.h>

#include "util/duration.hpp"

namespace tracevet::util {

/// With exactly three decimals, as Kineto writes times: "-12.050".
inline std::string as_microseconds(Nanoseconds time) {
  const Nanoseconds size = std::abs(time);
  return fmt::format("{}{}.{:03}", time < 0 ? "-" : "", size / microsecond, size % microsecond);
}

}  // namespace tracevet::util
