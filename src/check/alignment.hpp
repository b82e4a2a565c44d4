#pragma once

#include <optional>
#include <span>

#include "check/rank.hpp"

namespace tracevet::check {

enum class Order : std::uint8_t { fixed, free };

/// Where two lists of collectives part. Either position may be its list's end.
struct Mismatch {
  std::size_t own;
  std::size_t other;
};

/// Empty if the lists could be two views of the same calls, cut by windows that had `shared_time`
/// in common.
std::optional<Mismatch> find_mismatch(std::span<const Collective> own,
                                      std::span<const Collective> other, double shared_time,
                                      Order order);

}  // namespace tracevet::check
