#include "report/abridged_diff.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tracevet::report {

model::DiffReport abridged(const model::DiffReport& diff, const Style& style) {
  constexpr std::size_t most_listed = 1000;
  const std::vector<model::Difference>& all = diff.differences;
  if (style.verbose || all.size() <= most_listed) return diff;

  // Every group's largest comes before any group's second.
  std::vector<std::pair<std::size_t, std::size_t>> ranked;  // The rank in its group, and the index.
  for (std::size_t index = 0; index < all.size(); ++index) {
    const bool goes_on = index > 0 && all[index].scope == all[index - 1].scope &&
                         all[index].aspect == all[index - 1].aspect;
    ranked.emplace_back(goes_on ? ranked.back().first + 1 : 0, index);
  }
  std::ranges::nth_element(ranked, ranked.begin() + most_listed);
  ranked.resize(most_listed);
  std::ranges::sort(ranked, {}, [](const auto& entry) { return entry.second; });

  model::DiffReport result{.a = diff.a,
                           .b = diff.b,
                           .compared = diff.compared,
                           .omitted = all.size() - most_listed,
                           .notes = diff.notes,
                           .broken = diff.broken,
                           .fixed = diff.fixed};
  for (const auto& [rank, index] : ranked) result.differences.push_back(all[index]);
  result.notes.push_back(fmt::format("this leaves out {}; --verbose lists all",
                                     util::count_of(result.omitted, "smaller difference")));
  return result;
}

}  // namespace tracevet::report
