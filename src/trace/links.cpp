#include "trace/links.hpp"

#include <algorithm>

#include "util/parallel.hpp"

namespace tracevet::trace {

KindIndex::KindIndex(const Columns& columns, unsigned threads) {
  constexpr std::size_t blocks_per_task = 256;
  const std::size_t blocks = (columns.size() + block_size - 1) / block_size;
  const auto for_each_block = [&](const auto& visit) {
    const std::size_t tasks = (blocks + blocks_per_task - 1) / blocks_per_task;
    util::parallel_for(tasks, threads, [&](std::size_t task) {
      const std::size_t last = std::min(blocks, (task + 1) * blocks_per_task);
      for (std::size_t block = task * blocks_per_task; block < last; ++block) {
        visit(before_block_[block], block * block_size,
              std::min(columns.size(), (block + 1) * block_size));
      }
    });
  };
  const auto kind_of = [&](std::size_t id) {
    return static_cast<std::size_t>(columns.signatures[columns.signature[id]].kind);
  };

  before_block_.extend(blocks);
  in_block_.extend(columns.size());
  for_each_block([&](ByKind<std::uint32_t>& counts, std::size_t first, std::size_t end) {
    counts = {};
    for (std::size_t id = first; id < end; ++id)
      in_block_[id] = static_cast<std::uint8_t>(counts[kind_of(id)]++);
  });

  ByKind<std::uint32_t> totals{};
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t kind = 0; kind < totals.size(); ++kind)
      totals[kind] += std::exchange(before_block_[block][kind], totals[kind]);
  }
  for (std::size_t kind = 0; kind < totals.size(); ++kind) ids_[kind].extend(totals[kind]);
  for_each_block([&](const ByKind<std::uint32_t>& before, std::size_t first, std::size_t end) {
    for (std::size_t id = first; id < end; ++id) {
      const std::size_t kind = kind_of(id);
      ids_[kind][before[kind] + in_block_[id]] = static_cast<EventId>(id);
    }
  });
}

}  // namespace tracevet::trace
