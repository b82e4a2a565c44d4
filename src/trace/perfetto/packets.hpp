#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "trace/input/source.hpp"
#include "trace/limits.hpp"
#include "trace/outline.hpp"
#include "trace/perfetto/message.hpp"

namespace tracevet::trace::perfetto {

/// Whether these first bytes of a file are Perfetto's. The format has no magic number.
bool starts_with_packets(std::string_view head);

/// Calls `visit` with each packet and its offset, for which compressed packets count as unpacked.
/// It stops at the first that is cut short or damaged, or for which `visit` throws Damage, and
/// notes that in `outline`. Returns the offset at which it stopped.
std::uint64_t for_each_packet(Lookahead& bytes, const Limits& limits, Outline& outline,
                              const std::function<void(const Message&, std::uint64_t)>& visit);

/// A binary format has no lines.
constexpr model::Place place_at(std::uint64_t offset) { return {.offset = offset, .line = 0}; }

}  // namespace tracevet::trace::perfetto
