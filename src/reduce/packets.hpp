#pragma once

// JSON cannot show a fault in the packets of Perfetto's format, so for those the output is packets.

#include <memory>
#include <string_view>
#include <vector>

#include "reduce/draft.hpp"
#include "trace/trace.hpp"

namespace tracevet::reduce {

/// The packet at the offset `spot`, after the first `count` packets of the file, which define its
/// tracks and names, and the last `count` before it. None is compressed.
BrokenText packets_up_to(std::unique_ptr<trace::Source> file, const trace::Limits& limits,
                         std::uint64_t spot, std::size_t count);

/// The last one may be cut short, or no packet at all.
std::vector<std::string_view> split_packets(std::string_view bytes);

}  // namespace tracevet::reduce
