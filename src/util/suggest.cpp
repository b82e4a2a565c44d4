#include "util/suggest.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "util/text.hpp"

namespace tracevet::util {
namespace {

/// Two swapped letters are one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t line = 1; line <= from.size(); ++line) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = line;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = above[column - 1] + (from[line - 1] == to[column - 1] ? 0 : 1);
      row[column] = std::min({replaced, above[column] + 1, row[column - 1] + 1});
      if (line > 1 && column > 1 && from[line - 1] == to[column - 2] &&
          from[line - 2] == to[column - 1])
        row[column] = std::min(row[column], two_above[column - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view what, std::string_view word,
                         std::span<const std::string_view> choices) {
  const std::string typed = lower_case(word);
  const auto distance = [&](std::string_view choice) {
    const bool is_part = typed.size() >= 3 && choice.find(typed) != std::string_view::npos;
    return std::min(edit_distance(typed, choice), is_part ? 2 : std::string_view::npos);
  };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest != choices.end() && distance(*nearest) <= std::max<std::size_t>(2, word.size() / 3)) {
    return fmt::format("unknown {} {}; did you mean {}?", what, quote(word), quote(*nearest));
  }
  const std::vector<std::string> all(choices.begin(), choices.end());
  return fmt::format("unknown {} {}; choose from {}", what, quote(word),
                     printable(join(all, ", ")));
}

}  // namespace tracevet::util
