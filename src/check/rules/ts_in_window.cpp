#include "check/recording.hpp"
#include "check/rule.hpp"
#include "check/timeline.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
The recording runs from the start of the `Trace` span to `Record Window End`. Metadata events are not
judged. The tolerance is how far outside an event must start to be at fault.

With no window in the trace, the recording starts with the first host event. Queued kernels can run
long after the last one, so only a time more than a day from the others is late.
)";

void check(const Trace& trace, Audit& audit) {
  const Recording recording = Recording::of(trace);
  Faults zero;
  Faults outside;
  const Event session = session_of(trace);
  Nanoseconds furthest = 0;
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    const Event event = trace[id];
    if (event.kind() == Kind::metadata || !event.is_valid(trace::Field::start)) continue;
    audit.add_checked();
    const Nanoseconds distance = recording.distance_to(event.start());
    if (event.start() == 0) {
      zero.push_back({event, session});
    } else if (distance > 0 && distance >= audit.tolerance()) {
      outside.push_back({event, session});
      furthest = std::max(furthest, distance);
    }
  }
  audit.report(
      zero, {.message = share(zero.size(), audit.checked(), "event") + " had a timestamp of zero",
             .impact = "their times are lost, and viewers stretch the timeline to reach them; "
                       "counts and other events' times are unaffected"});
  audit.report(outside,
               {.message = fmt::format("{} started outside the recording, by up to {}",
                                       share(outside.size(), audit.checked(), "event"),
                                       util::format_duration(furthest)),
                .impact = "they are on another clock, or belong to another recording; events "
                          "inside the window are unaffected"},
               [&](const Fault& fault) {
                 const Nanoseconds start = fault.event.start();
                 return fmt::format("{}: {} {}", describe(fault.event),
                                    util::format_duration(recording.distance_to(start)),
                                    start < recording.start ? "early" : "late");
               });
}

}  // namespace

Rule ts_in_window() {
  return {.id = "ts-in-window",
          .summary = "No timestamp is zero, or a second or more outside the recording.",
          .explanation = explanation,
          .tolerance = util::second,
          .check = check};
}

}  // namespace tracevet::check::rules
