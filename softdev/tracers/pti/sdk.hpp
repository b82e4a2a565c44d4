#pragma once

// Intel's headers of PTI.

#pragma GCC visibility push(default)
#include <pti/pti_metrics_scope.h>
#include <pti/pti_view.h>
#pragma GCC visibility pop

#include <array>
#include <bit>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <string>

#include "tracing/record.hpp"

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

/// How a tool is to print the handle with this number: all 16 digits.
inline std::string handle_text(std::uintptr_t number) {
  std::ostringstream text;
  text << "0x" << std::hex << std::setw(16) << std::setfill('0')
       << make_handle<std::uintptr_t>(number);
  return text.str();
}

/// The number of a device's context, which is that of no queue.
constexpr std::uintptr_t context_of(int device) {
  return 1000 + static_cast<std::uintptr_t>(device);
}

/// PTI's clock is the wall's, so the journal can have its very readings.
inline Record timed_exactly(Record record, Interval time) {
  record.wall.start = {time.start, time.start};
  record.wall.end = {time.end, time.end};
  return record;
}

/// SYCL numbers the queues of all devices together.
constexpr std::uint64_t queue_id_of(int device, int stream) {
  return (static_cast<std::uint64_t>(device) * 100) + static_cast<std::uint64_t>(stream);
}

}  // namespace softdev::xpu
