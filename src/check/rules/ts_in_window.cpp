#include <algorithm>

#include "check/recording.hpp"
#include "check/rule.hpp"
#include "check/timeline.hpp"

namespace tracevet::check::rules::ts_in_window {
namespace {

constexpr std::string_view explanation = R"(
The recording runs from the start of the `Trace` span to `Record Window End`. Metadata events are not
judged. The tolerance is how far outside an event must start to be at fault.

If the trace does not mark its recording, that is taken to start with the first host event. Queued
kernels can run long after the last host event, so a time is then late only if it is more than a day
after the others.

Some tools count time from the first event. A time of zero is therefore accepted if the next event
follows within a second. It is never accepted for a slice with no duration, or for work that was
launched later.
)";

constexpr Code zero{"zero", error, "a timestamp is zero", "{share:event} had a timestamp of zero",
                    "their times are lost, and viewers stretch the timeline to reach them; counts "
                    "and other events' times are unaffected"};
constexpr Code outside_window{
    "outside", error, "an event starts outside the recording",
    "{share:event} started outside the recording, by up to {distance:time}",
    "they are on another clock, or belong to another recording; events inside the window are "
    "unaffected"};

/// Whether the trace's clock may really start at zero.
bool starts_at_zero(const Trace& trace) {
  Nanoseconds first = util::longest_time;
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    const Event event = trace[id];
    if (event.start() != 0 && event.kind() != Kind::metadata)
      first = std::min(first, event.start());
  }
  // The profiler's own span may begin before the event that a tool counted from.
  return first > -util::second && first < util::second;
}

bool can_be_first(Event event) {
  if (is_work(event.kind()) && event.parent() && event.parent().start() > 0) return false;
  return event.phase() != 'X' || event.duration() > 0;
}

void check(const Trace& trace, Audit& audit) {
  const Recording recording = Recording::of(trace);
  Violations zeros;
  Violations outside;
  const Event session = session_of(trace);
  Nanoseconds furthest = 0;
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    const Event event = trace[id];
    if (event.kind() == Kind::metadata || !event.is_valid(trace::Field::start)) continue;
    audit.add_checked();
    const Nanoseconds distance = recording.distance_to(event.start());
    if (event.start() == 0) {
      zeros.push_back({event, session});
    } else if (distance > 0 && distance >= audit.tolerance()) {
      outside.push_back({event, session});
      furthest = std::max(furthest, distance);
    }
  }
  if (!zeros.empty() && starts_at_zero(trace) &&
      std::ranges::all_of(zeros, can_be_first, &Violation::event))
    zeros.clear();
  audit.report(zero, zeros);
  audit.report(outside_window, outside, {{"distance", furthest}}, [&](const Violation& violation) {
    const Nanoseconds start = violation.event.start();
    return fmt::format("{}: {} {}", describe(violation.event),
                       util::format_duration(recording.distance_to(start)),
                       start < recording.start ? "early" : "late");
  });
}

}  // namespace

Rule rule() {
  return {.id = "ts-in-window",
          .summary = "No timestamp is zero, or a second or more outside the recording.",
          .explanation = explanation,
          .codes = {zero, outside_window},
          .tolerance = util::second,
          .aspects = about_times,
          .check = check};
}

}  // namespace tracevet::check::rules::ts_in_window
