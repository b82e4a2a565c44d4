#pragma once

// Signs that a tool has cut or thinned a trace. What is then missing is not the profiler's loss.

#include "check/audit.hpp"

namespace tracevet::check {

/// The times between which a file is whole. An end is open unless the file seems cut there, which
/// is when it does not reach the profiler's own marks.
struct Cut {
  Nanoseconds first = -util::longest_time;
  Nanoseconds last = util::longest_time;

  /// Reads every event, so it is for when a fault needs explaining.
  static Cut of(const Trace& trace);

  /// Whether what belongs with this event may have been on the other side.
  bool goes_through(Event event) const { return event.start() < first || event.end() > last; }
};

/// Whether slices below some duration seem to have been dropped, to make the file smaller.
bool lacks_short_slices(const Trace& trace);

}  // namespace tracevet::check
