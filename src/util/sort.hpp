#pragma once

#include <algorithm>
#include <iterator>

namespace tracevet::util {

/// A stable sort that takes linear time where items are only ever near their place, and
/// n log n otherwise.
template <typename Iterator, typename Less>
void sort_adaptively(Iterator first, Iterator last, const Less& less) {
  constexpr std::ptrdiff_t short_run = 32;
  if (last - first <= short_run) {
    for (Iterator next = std::is_sorted_until(first, last, less); next != last; ++next) {
      if (less(*next, *std::prev(next))) {
        std::rotate(std::upper_bound(first, next, *next, less), next, std::next(next));
      }
    }
    return;
  }
  const Iterator middle = first + ((last - first) / 2);
  sort_adaptively(first, middle, less);
  sort_adaptively(middle, last, less);
  if (!less(*middle, *std::prev(middle))) return;
  std::inplace_merge(std::upper_bound(first, middle, *middle, less), middle,
                     std::lower_bound(middle, last, *std::prev(middle), less), less);
}

/// The first item that `is_before` rejects, in time that grows with its distance from `near`.
template <typename Iterator, typename Predicate>
Iterator partition_point_near(Iterator first, Iterator near, Iterator last,
                              const Predicate& is_before) {
  for (std::ptrdiff_t reach = 1; near - first > reach; reach *= 2) {
    if (is_before(*(near - reach))) {
      first = near - reach;
      break;
    }
    last = near - reach;
  }
  for (std::ptrdiff_t reach = 0; last - near > reach; reach = (2 * reach) + 1) {
    if (!is_before(*(near + reach))) return std::partition_point(first, near + reach, is_before);
    first = near + reach;
  }
  return std::partition_point(first, last, is_before);
}

/// Sorts by `key(item)`.
template <typename Items, typename Key>
void sort_by(Items& items, const Key& key) {
  sort_adaptively(items.begin(), items.end(),
                  [&](const auto& a, const auto& b) { return key(a) < key(b); });
}

}  // namespace tracevet::util
