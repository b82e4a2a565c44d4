#pragma once

#include <cstddef>
#include <functional>

namespace tracevet::util {

/// The cores that this process may run on.
unsigned available_cores();

/// Calls `task` with each index below `count`, on up to `threads` threads, the caller's included.
/// After an exception no further task starts, and the first one is rethrown.
void parallel_for(std::size_t count, unsigned threads,
                  const std::function<void(std::size_t)>& task);

}  // namespace tracevet::util
