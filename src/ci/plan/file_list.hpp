#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tracevet::ci {

/// Reads the names in a JSON list, or in what `git diff` or `git status --short` lists, with `-z`
/// or without. "-" is standard input. Throws Error for any other form, which would select nothing.
std::vector<std::string> read_file_list(const std::string& path);

}  // namespace tracevet::ci
