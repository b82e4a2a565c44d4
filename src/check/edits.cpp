#include "check/edits.hpp"

#include <algorithm>
#include <set>

namespace tracevet::check {
namespace {

/// Among fewer, every event is at an edge, and durations show no pattern.
constexpr std::size_t enough_events = 100;

bool is_slice(Event event) {
  return (is_host_slice(event.kind()) || is_work(event.kind())) && event.is_timed();
}

}  // namespace

Cut Cut::of(const Trace& trace) {
  // However a tool treats what lies across a cut, nothing ends before it or starts after it.
  Nanoseconds first_end = util::longest_time;
  Nanoseconds last_start = -util::longest_time;
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    if (!is_slice(trace[id])) continue;
    first_end = std::min(first_end, trace[id].end());
    last_start = std::max(last_start, trace[id].start());
  }
  if (trace.size() < enough_events || last_start < first_end) return {};

  const trace::Window& window = trace.window();
  const Nanoseconds far = (last_start - first_end) / 4;
  const bool has_end = !trace.of(Kind::window_end).empty() && window.end;
  Cut cut;
  if (!has_end || !window.start || first_end - *window.start > far) cut.first = first_end;
  if (!has_end || *window.end - last_start > far) cut.last = last_start;
  return cut;
}

bool lacks_short_slices(const Trace& trace) {
  // Any real recording has calls or operators that are shorter.
  constexpr Nanoseconds short_time = 3 * util::microsecond;
  constexpr std::size_t enough_durations = 32;
  std::set<Nanoseconds> durations;
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    if (!is_slice(trace[id])) continue;
    if (trace[id].duration() < short_time) return false;
    if (durations.size() < enough_durations) durations.insert(trace[id].duration());
  }
  if (trace.size() < enough_events || durations.size() < enough_durations) return false;
  // Flows have no duration, so such a filter drops them all, or leaves some without their slices.
  const auto has_no_slice = [&](Event flow) {
    const std::int64_t id = flow.correlation();
    if (flow.phase() == 's' || !trace.host_slices(flow.row_id()).empty())
      return trace.calls_with(id).empty();
    return trace.work().between(&Event::correlation, id, id).empty() &&
           trace.waits_with(id).empty();
  };
  const Events flows = trace.of(Kind::launch_flow);
  return flows.empty() || std::ranges::any_of(flows, has_no_slice);
}

}  // namespace tracevet::check
