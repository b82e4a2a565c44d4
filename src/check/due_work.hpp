#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "check/audit.hpp"

namespace tracevet::check {

/// Whether a launch's work must have ended within the recording, and so should be in it.
enum class Due : std::uint8_t { no, unless_on_another_stream, yes };

/// A launch does not name its stream, so this infers it from the launches that have work.
/// The trace must have been read `with_sync_args`.
class DueWork {
 public:
  explicit DueWork(const Trace& trace);

  /// For launches that have no work, in order of time.
  std::vector<Due> of_idle(const Violations& launches) const;
  /// If it went to the stream that its like did.
  Due of(Event launch) const;

 private:
  /// A thread, a call and the operator around it. The same site tends to use the same streams.
  using Site = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;
  static Site site_of(Event launch);

  /// For a set of streams, the time until which all that was launched on each is known to have run.
  struct Drained {
    Nanoseconds until = util::longest_time;
    void include(Nanoseconds stream) { until = std::min(until, stream); }
  };

  /// The same for any stream that a launch from a site with no work can have used.
  Nanoseconds drained_around(Event launch) const;

  /// Whether some stream was still behind with its work when this was launched.
  bool meets_backlog(Event launch) const;
  /// The first of its thread's landmarks to come after it.
  std::vector<Event>::const_iterator next_landmark(Event launch) const;

  /// By the time until which streams are drained: when the last work of any so far ends.
  std::map<Nanoseconds, Nanoseconds> busy_until_;
  std::map<Site, Nanoseconds> last_with_work_;
  std::vector<Nanoseconds> streams_;           ///< By row.
  std::vector<std::vector<Event>> landmarks_;  ///< By row: calls with work, and stream waits.
  std::map<Site, Drained> by_site_;
  std::map<std::uint32_t, Drained> by_thread_;
  Drained used_streams_;
  Drained whole_devices_;
  bool rows_are_streams_;
  bool has_kernels_;
};

}  // namespace tracevet::check
