#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "trace/perfetto/message.hpp"

namespace tracevet::trace::perfetto {

/// Converts a packet's timestamp to the trace's own clock, by the snapshots so far. Times wrap
/// around, so that no input can overflow them.
class Clocks {
 public:
  static constexpr std::uint64_t realtime = 1;
  static constexpr std::uint64_t boot_time = 6;  ///< For a packet that names no clock.

  void add_snapshot(const Message& snapshot, std::uint64_t sequence);

  /// Call it once for each packet, in order, since a clock may count from the packet before.
  /// Throws UndefinedId for a writer's own clock that no snapshot has defined.
  std::uint64_t convert(std::uint64_t clock_id, std::uint64_t sequence, std::uint64_t timestamp);

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;  ///< An id, and its sequence or 0.

  struct Clock {
    std::uint64_t unit = 1;
    bool is_incremental = false;
    std::uint64_t last = 0;
    /// By the clock's own time: what to add to that from then on.
    std::map<std::uint64_t, std::uint64_t> offsets;
  };

  /// What several clocks showed at one moment, in nanoseconds.
  using Moment = std::vector<std::pair<Key, std::uint64_t>>;

  static Key key_of(std::uint64_t clock_id, std::uint64_t sequence);
  bool is_tied(Key clock) const;
  std::uint64_t trace_time(Key clock, std::uint64_t time) const;
  void tie(const Moment& moment, std::uint64_t time);
  void tie_loose_moments();

  Key trace_clock_{boot_time, 0};
  std::map<Key, Clock> clocks_;
  std::vector<Moment> loose_;  ///< None of their clocks is tied to the trace's yet.
};

}  // namespace tracevet::trace::perfetto
