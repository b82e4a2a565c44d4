#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tracevet::ci {

std::vector<std::string> split_at_nul(std::string_view text);

/// Reads names as `git diff --name-only` writes them, with `-z` or without. "-" is standard input.
std::vector<std::string> read_file_list(const std::string& path);

}  // namespace tracevet::ci
