#include <algorithm>

#include "check/recording.hpp"
#include "check/rule.hpp"
#include "check/timeline.hpp"

namespace tracevet::check::rules::dur_plausible {
namespace {

constexpr std::string_view explanation = R"(
A duration that is negative or too long means that a slice's end was never set, or was read from another clock.

An annotation that is too long, or an operator that never finished, is a warning: it was still open
when the profiler stopped. If the trace does not mark its recording, a slice is a warning when it
outlasts all other events by ten seconds, and an error ten minutes after that.

A duration of zero is a warning where rounding cannot explain it: for a kernel or an annotation in a
trace with nanosecond times, or when all the kernels, all the operators or all the runtime calls
have it. An annotation that was never closed is a note.
)";

std::string with_duration(const Violation& violation) {
  return fmt::format("{}: {}", describe(violation.event),
                     util::format_duration(violation.event.duration()));
}

constexpr std::string_view impact =
    "totals that include these slices are wrong; counts and other durations are unaffected";
constexpr Code negative{
    "negative", error,        "a duration is negative", "{share:slice} had a negative duration",
    impact,     with_duration};
constexpr Code too_long{"too-long",
                        error,
                        "a slice is longer than the recording",
                        "{share:slice} lasted longer than the recording's {recording:time}",
                        impact,
                        with_duration};
constexpr Code maybe_too_long = too_long.variant(
    "maybe-too-long", warning, "as too-long, but it may have been open when the profiler stopped");

constexpr Code zero{"zero", warning, "a slice that must have taken time has none",
                    "{share:slice} lasted no time", impact};
constexpr Code never_closed{"never-closed",
                            note,
                            "an annotation was never closed",
                            "{count:annotation} had not been closed when the recording ended",
                            "they are drawn to its end, so their durations are not their own",
                            with_duration};

void check_zeros(const Trace& trace, Audit& audit) {
  const auto is_zero = [](Event slice) {
    return slice.duration() == 0 && slice.is_timed() && slice.phase() == 'X';
  };
  // Among whole microseconds, a few may all be shorter than one.
  const bool is_fine = trace.resolution() < util::microsecond;
  const std::size_t enough = is_fine ? 3 : 10;
  for (const Kind kind : {Kind::kernel, Kind::annotation, Kind::op, Kind::runtime_call}) {
    const Events slices = trace.of(kind);
    if ((is_fine && (kind == Kind::kernel || kind == Kind::annotation)) ||
        (slices.size() >= enough && std::ranges::all_of(slices, is_zero))) {
      for (const Event slice : slices) {
        if (is_zero(slice)) audit.flag(zero, slice);
      }
    }
  }
}

/// Some events lie just outside the window that the trace marks, and they lengthen it.
Nanoseconds length_of_recording(const Trace& trace) {
  const Recording recording = Recording::of(trace);
  Nanoseconds first = trace.window().start.value_or(util::longest_time);
  Nanoseconds last = trace.window().end.value_or(-util::longest_time);
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    const Event event = trace[id];
    if (event.start() >= first && event.start() <= last) continue;
    const bool is_near = recording.distance_to(event.start()) < util::second;
    if (!is_near || event.start() == 0 || !is_activity(event.kind())) continue;
    first = std::min(first, event.start());
    last = std::max(last, event.start());
  }
  return last < first ? util::longest_time : last - first;
}

void check(const Trace& trace, Audit& audit) {
  const Nanoseconds length = length_of_recording(trace);
  // Where the end is not marked, the last event may have run for any reasonable time.
  const bool is_marked = trace.window().end.has_value();
  const Nanoseconds doubtful =
      length + trace.resolution() + audit.tolerance() + (is_marked ? 0 : 10 * util::second);
  const Nanoseconds impossible = doubtful + (is_marked ? 0 : 600 * util::second);
  const trace::ArgKey finished = trace.key("finished");

  Violations overlong;
  Violations left_open;
  const Event session = session_of(trace);
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    const Event event = trace[id];
    if (event.phase() != 'X' || !event.is_valid(trace::Field::duration)) continue;
    audit.add_checked();
    if (event.duration() < 0) audit.flag(negative, event, session);
    if (event.duration() <= doubtful || event.start() == 0 || !is_activity(event.kind())) continue;
    const bool may_stay_open = event.kind() == Kind::annotation ||
                               event.kind() == Kind::device_annotation ||
                               event.arg(finished).is_false();
    (may_stay_open || event.duration() <= impossible ? left_open : overlong)
        .push_back({event, session});
  }
  audit.report(too_long, overlong, {{"recording", length}});
  audit.report(maybe_too_long, left_open, {{"recording", length}});

  check_zeros(trace, audit);
  for (const Event annotation : trace.of(Kind::annotation)) {
    if (annotation.arg(finished).is_false()) audit.flag(never_closed, annotation);
  }
}

}  // namespace

Rule rule() {
  return {
      .id = "dur-plausible",
      .summary = "No duration is negative, zero for want of an end, or longer than the recording.",
      .explanation = explanation,
      .codes = {negative, too_long, maybe_too_long, zero, never_closed},
      .args = {"finished"},
      .tolerance = 0,
      .aspects = about_times,
      .check = check};
}

}  // namespace tracevet::check::rules::dur_plausible
