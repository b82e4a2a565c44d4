#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tracevet::util {

/// Matches the whole text. `*` is any run of bytes, `?` is one, and nothing else is special.
bool glob_matches(std::string_view pattern, std::string_view text);

using Globs = std::vector<std::string>;

bool any_matches(const Globs& patterns, std::string_view text);

}  // namespace tracevet::util
