#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tracevet::util {

using Nanoseconds = std::int64_t;

constexpr Nanoseconds microsecond = 1000;
constexpr Nanoseconds millisecond = 1000 * microsecond;
constexpr Nanoseconds second = 1000 * millisecond;

/// About 126 years. Times are kept within this, so that a sum or difference cannot overflow.
constexpr Nanoseconds longest_time = 4'000'000'000 * second;

constexpr Nanoseconds add_times(Nanoseconds a, Nanoseconds b) {
  return std::clamp(a + b, -longest_time, longest_time);
}

/// A decimal number times ten to the `scale`, rounded to an integer with no floating point on the
/// way, and clamped to `longest_time`.
std::optional<Nanoseconds> parse_scaled(std::string_view number, int scale);

/// "250us", "1.5 ms", or "0".
std::optional<Nanoseconds> parse_duration(std::string_view text);

/// "850 ns", "12.5 us", "3.2 s"
std::string format_duration(Nanoseconds duration);

}  // namespace tracevet::util
