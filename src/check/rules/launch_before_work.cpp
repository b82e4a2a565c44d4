#include "check/rule.hpp"

namespace tracevet::check::rules::launch_before_work {
namespace {

constexpr std::string_view explanation = R"(
Device times come from another clock, which the tracer aligns with the host's. Work that starts before
the call that launched it shows that the alignment is off, and the largest lead is a lower bound on
the skew.

A skew within the tolerance is only a warning. So is a skew of up to 1 ms on a back end whose clock
is only roughly aligned.
)";

Nanoseconds lead_of(const Violation& violation) {
  return violation.other.start() - violation.event.start();
}

std::string with_lead(const Violation& violation) {
  return fmt::format("{}: {} before {}", describe(violation.event),
                     util::format_duration(lead_of(violation)), violation.other.name());
}

constexpr Code too_early{
    "early",
    error,
    "work starts before its launch",
    "{share:device event} started before the launch: the device clock is at least {skew:time} "
    "early",
    "launch latency and overlap with the host are wrong; durations are unaffected",
    with_lead};
constexpr Code slightly_early =
    too_early.variant("slightly-early", warning, "as early, within the tolerance");

void check(const Trace& trace, Audit& audit) {
  Violations early;
  Nanoseconds skew = 0;
  for (const Event work : trace.work()) {
    const Violation pair{work, work.parent()};
    if (!pair.other || !pair.other.is_timed() || !work.is_timed()) continue;
    audit.add_checked();
    if (lead_of(pair) <= trace.resolution()) continue;
    early.push_back(pair);
    skew = std::max(skew, lead_of(pair));
  }
  const Nanoseconds usual = trace.profile().quirks.rough_device_clock ? util::millisecond : 0;
  audit.report(skew > std::max(usual, audit.tolerance()) ? too_early : slightly_early, early,
               {{"skew", skew}});
}

}  // namespace

Rule rule() {
  return {.id = "launch-before-work",
          .summary = "Work starts after its launch.",
          .explanation = explanation,
          .codes = {too_early, slightly_early},
          .tolerance = 10 * util::microsecond,
          .aspects = about_times,
          .check = check};
}

}  // namespace tracevet::check::rules::launch_before_work
