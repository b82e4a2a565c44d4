#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "check/audit.hpp"

namespace tracevet::check {

/// A call that waited for device work, and as much as the trace says about which.
struct Sync {
  enum class Reach : std::uint8_t {
    device,
    likely_device,  ///< The only one with work, but the call may have meant an idle one.
    stream,
    unknown,
  };

  Event call;
  Reach reach = Reach::unknown;
  std::uint32_t target = 0;  ///< A device's `Row::process`, or a stream's row.
  Nanoseconds cutoff = 0;    ///< It waited for what had been launched by then.
};

/// Adds the args that `find_syncs` reads.
std::vector<std::string> with_sync_args(std::vector<std::string> args);

/// Device, stream and event syncs.
std::vector<Sync> find_syncs(const Trace& trace);

}  // namespace tracevet::check
