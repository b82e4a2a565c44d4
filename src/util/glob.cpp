#include "util/glob.hpp"

#include <algorithm>

namespace tracevet::util {

bool glob_matches(std::string_view pattern, std::string_view text) {
  // Only the latest star ever needs to take more, so there is no deeper backtracking.
  std::size_t after_star = std::string_view::npos;
  std::size_t star_end = 0;
  std::size_t next = 0;
  for (std::size_t position = 0; position < text.size();) {
    if (next < pattern.size() && pattern[next] == '*') {
      after_star = ++next;
      star_end = position;
    } else if (next < pattern.size() && (pattern[next] == '?' || pattern[next] == text[position])) {
      ++next;
      ++position;
    } else if (after_star != std::string_view::npos) {
      next = after_star;
      position = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', next) == std::string_view::npos;
}

bool any_matches(const Globs& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const auto& glob) { return glob_matches(glob, text); });
}

}  // namespace tracevet::util
