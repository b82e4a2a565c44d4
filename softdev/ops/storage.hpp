#pragma once

#include <c10/core/Storage.h>

namespace softdev {

/// Moves the storage to a block of this size. The current stream copies what fits.
void resize_storage(const c10::Storage& storage, std::size_t bytes);

}  // namespace softdev
