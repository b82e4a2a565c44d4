#pragma once

#include <string>

#include "model/timeline.hpp"

namespace tracevet::report::html {

/// A figure with a lane for each slice, all on one scale, and a caption that says what is missing.
std::string picture(const model::Timeline& timeline);

}  // namespace tracevet::report::html
