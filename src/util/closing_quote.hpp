#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace tracevet::util {

/// Where the JSON string that opens at `opening` closes, or the size of the text if it never does.
constexpr std::size_t closing_quote(std::string_view json, std::size_t opening) {
  std::size_t at = opening + 1;
  while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
  return std::min(at, json.size());
}

}  // namespace tracevet::util
