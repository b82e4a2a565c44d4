#pragma once

#include <string>
#include <string_view>

namespace tracevet::diff {

/// An event's name without what changes from one recording to the next: addresses, hashes and the
/// numbers of steps.
std::string steady_name(std::string_view name);

/// The same for a Python frame, which also loses its folder and line: "linear.py: forward".
std::string steady_frame_name(std::string_view name);

}  // namespace tracevet::diff
