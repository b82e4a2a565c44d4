#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>

// A flow's id may be any text. It is kept as a number that no correlation or address comes near.

namespace tracevet::trace {

/// Depends on the text alone, so that findings do not depend on what was read first.
inline std::int64_t text_id(std::string_view text) {
  const std::uint64_t hash = std::hash<std::string_view>()(text);
  return std::numeric_limits<std::int64_t>::min() + static_cast<std::int64_t>(hash >> 2);
}

constexpr bool is_text_id(std::int64_t id) {
  return id < std::numeric_limits<std::int64_t>::min() / 2;
}

}  // namespace tracevet::trace
