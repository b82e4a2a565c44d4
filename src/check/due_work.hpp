#pragma once

#include <map>
#include <tuple>

#include "check/audit.hpp"

namespace tracevet::check {

/// Knows which launches' work must have ended within the recording, and so should be in it.
/// The trace must have been read `with_sync_args`.
class DueWork {
 public:
  explicit DueWork(const Trace& trace);

  bool includes(Event launch) const;

 private:
  /// A thread, a call and the operator around it. The same site tends to use the same streams.
  using Site = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;
  static Site site_of(Event launch);

  /// For a set of streams, the time until which all that was launched on each is known to have run.
  struct Drained {
    Nanoseconds until = util::longest_time;
    void include(Nanoseconds stream) { until = std::min(until, stream); }
  };

  std::map<Site, Drained> by_site_;
  std::map<std::uint32_t, Drained> by_thread_;
  Drained anywhere_;
};

}  // namespace tracevet::check
