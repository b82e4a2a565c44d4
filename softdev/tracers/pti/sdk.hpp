#pragma once

// Intel's headers of PTI.

#pragma GCC visibility push(default)
#include <pti/pti_metrics_scope.h>
#include <pti/pti_view.h>
#pragma GCC visibility pop

#include <array>
#include <bit>
#include <cstdint>

namespace softdev::xpu {

using Uuid = std::array<std::uint8_t, PTI_MAX_DEVICE_UUID_SIZE>;

/// Records name their device only by this.
constexpr Uuid uuid_of(int device) {
  return {'t', 'r', 'a', 'c', 'e', 'v', 'e', 't', static_cast<std::uint8_t>(1 + device)};
}

/// Level Zero's handles are pointers, which a tool never follows.
template <typename Handle>
Handle make_handle(std::uintptr_t number) {
  return std::bit_cast<Handle>(0x5600'0000'0000 + (number << 8));
}

/// SYCL numbers the queues of all devices together.
constexpr std::uint64_t queue_id_of(int device, int stream) {
  return (static_cast<std::uint64_t>(device) * 100) + static_cast<std::uint64_t>(stream);
}

}  // namespace softdev::xpu
