#pragma once

#include "check/audit.hpp"

namespace tracevet::check {

/// Whether an event is something that the program did, rather than the profiler's own framing.
constexpr bool is_activity(Kind kind) {
  return kind != Kind::metadata && kind != Kind::session && kind != Kind::window_start &&
         kind != Kind::window_end;
}

/// When the profiler ran. An end that the trace does not mark is estimated, generously.
struct Recording {
  Nanoseconds start = -util::longest_time;
  Nanoseconds end = util::longest_time;

  static Recording of(const Trace& trace);

  /// How far outside a time is, or 0.
  Nanoseconds distance_to(Nanoseconds time) const {
    return std::max({Nanoseconds{0}, start - time, time - end});
  }
};

/// Whether the header has its tracer's version, which Kineto has written since September 2024.
/// Older traces all lack some things, and nobody can act on being told.
bool is_recent(const Trace& trace);

/// The N of a host's `ProfilerStep#N`.
std::optional<std::int64_t> step_number(Event event);

}  // namespace tracevet::check
