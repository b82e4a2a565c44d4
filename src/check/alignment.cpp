#include "check/alignment.hpp"

#include <algorithm>
#include <cmath>

namespace tracevet::check {
namespace {

using Collectives = std::span<const Collective>;

bool same(const Collective& one, const Collective& other) {
  return one.signature == other.signature;
}

/// The most of `later`'s start that is `earlier`'s end, or all of `later` if it lies within.
std::size_t overlap(Collectives earlier, Collectives later) {
  // Knuth, Morris and Pratt.
  std::vector<std::size_t> fallback(later.size());
  const auto extend = [&](std::size_t matched, const Collective& next) {
    while (matched > 0 && !same(later[matched], next)) matched = fallback[matched - 1];
    return same(later[matched], next) ? matched + 1 : 0;
  };
  for (std::size_t index = 1; index < later.size(); ++index) {
    fallback[index] = extend(fallback[index - 1], later[index]);
  }
  std::size_t matched = 0;
  for (std::size_t index = 0; index < earlier.size() && matched < later.size(); ++index) {
    matched = extend(matched, earlier[index]);
  }
  return matched;
}

bool same_in_any_order(Collectives own, Collectives other) {
  std::map<std::string_view, std::ptrdiff_t> surplus;
  for (const Collective& collective : own) ++surplus[collective.signature];
  for (const Collective& collective : other) --surplus[collective.signature];
  return std::ranges::all_of(surplus, [](const auto& entry) { return entry.second == 0; });
}

Mismatch first_difference(Collectives own, Collectives other) {
  const auto position =
      static_cast<std::size_t>(std::ranges::mismatch(own, other, same).in1 - own.begin());
  return {position, position};
}

/// A window cannot cut a step that has others on both sides.
std::optional<Mismatch> mismatch_within_steps(Collectives own, Collectives other, Order order) {
  const auto by_step = [](Collectives all) {
    return std::ranges::is_sorted(all, {}, &Collective::step);
  };
  if (!by_step(own) || !by_step(other) || !own.back().step || !other.back().step)
    return std::nullopt;
  const auto first = std::max(own.front().step, other.front().step);
  const auto last = std::min(own.back().step, other.back().step);
  for (auto next = std::ranges::upper_bound(own, first, {}, &Collective::step);
       next != own.end() && next->step < last;) {
    const Collectives mine = std::ranges::equal_range(own, next->step, {}, &Collective::step);
    const Collectives theirs = std::ranges::equal_range(other, next->step, {}, &Collective::step);
    if (order == Order::fixed ? !std::ranges::equal(mine, theirs, same)
                              : !same_in_any_order(mine, theirs)) {
      const Mismatch inner = first_difference(mine, theirs);
      return Mismatch{inner.own + (mine.data() - own.data()),
                      inner.other + (theirs.data() - other.data())};
    }
    next += std::ssize(mine);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mismatch> find_mismatch(Collectives own, Collectives other, double shared_time,
                                      Order order) {
  if (own.empty() || other.empty()) {
    const bool may_all_be_cut = own.size() + other.size() <= 2;
    return may_all_be_cut ? std::nullopt : std::optional(Mismatch{0, 0});
  }
  if (const auto mismatch = mismatch_within_steps(own, other, order)) return mismatch;
  if (order == Order::free && same_in_any_order(own, other)) return std::nullopt;

  const std::size_t shorter = std::min(own.size(), other.size());
  const std::size_t may_be_cut = shorter <= 2 ? 0 : std::max<std::size_t>(1, shorter / 4);
  // Recordings that seem not to meet were made under skewed clocks, which says nothing of the cut.
  const double needed =
      static_cast<double>(shorter - may_be_cut) * (shared_time > 0 ? shared_time : 1);
  if (static_cast<double>(std::max(overlap(own, other), overlap(other, own))) >=
      std::floor(needed + 0.5))
    return std::nullopt;
  return first_difference(own, other);
}

}  // namespace tracevet::check
