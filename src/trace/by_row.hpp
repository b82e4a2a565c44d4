#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "trace/trace.hpp"

namespace tracevet::trace {

/// An empty list for each row, with room for just that row's events of these kinds. A list that
/// grows by itself holds up to three times as much memory.
template <typename Item>
std::vector<std::vector<Item>> reserved_by_row(const Trace& trace,
                                               std::initializer_list<Kind> kinds) {
  const Columns& columns = trace.contents().columns;
  std::vector<std::size_t> sizes(trace.rows().size());
  for (std::size_t index = 0; const Signature& signature : columns.signatures) {
    const EventId count = columns.signature_counts[index++];
    if (count > 0 && std::ranges::count(kinds, signature.kind) > 0) sizes[signature.row] += count;
  }
  std::vector<std::vector<Item>> rows(sizes.size());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row].reserve(sizes[row]);
  return rows;
}

}  // namespace tracevet::trace
