#pragma once

#include <string>
#include <string_view>

namespace tracevet::diff {

constexpr std::size_t longest_name = 1000;

/// A name recurs in many facts, so one that is longer is cut, and ends in a digest of the whole.
std::string bounded_name(std::string_view name);

/// An event's name without what changes from one recording to the next: addresses, hashes and the
/// numbers of steps. It is bounded too.
std::string steady_name(std::string_view name);

/// The same for a Python frame, which also loses its folder and line: "linear.py: forward".
std::string steady_frame_name(std::string_view name);

}  // namespace tracevet::diff
