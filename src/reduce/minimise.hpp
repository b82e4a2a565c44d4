#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace tracevet::reduce {

/// Delta debugging: removes ever shorter runs of items, the first ones first, until no single item
/// can go or `must_stop`. `suffices` is asked about each shorter list, and must hold for the whole.
template <typename Item, typename Suffices>
std::vector<Item> minimise(std::vector<Item> items, const Suffices& suffices,
                           const std::function<bool()>& must_stop = {}) {
  for (std::ptrdiff_t run = std::ssize(items); run > 0;) {
    const std::size_t before = items.size();
    for (std::ptrdiff_t first = 0; first < std::ssize(items);) {
      if (must_stop && must_stop()) return items;
      std::vector<Item> rest(items.begin(), items.begin() + first);
      rest.insert(rest.end(), items.begin() + std::min(first + run, std::ssize(items)),
                  items.end());
      if (suffices(rest)) {
        items = std::move(rest);
      } else {
        first += run;
      }
    }
    if (run == 1 && items.size() == before) break;
    run = std::min((run + 1) / 2, std::ssize(items));
  }
  return items;
}

}  // namespace tracevet::reduce
