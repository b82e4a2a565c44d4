#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
Device times come from another clock, which the tracer aligns with the host's. Work that starts before
the call that launched it shows that the alignment is off, and the largest lead is a lower bound on
the skew.

A skew within the tolerance warns.
)";

Nanoseconds lead_of(const Fault& fault) { return fault.other.start() - fault.event.start(); }

void check(const Trace& trace, Audit& audit) {
  Faults early;
  Nanoseconds skew = 0;
  for (const Event work : trace.work()) {
    const Fault pair{work, work.parent()};
    if (!pair.other || !pair.other.is_timed() || !work.is_timed()) continue;
    audit.add_checked();
    if (lead_of(pair) <= trace.resolution()) continue;
    early.push_back(pair);
    skew = std::max(skew, lead_of(pair));
  }
  audit.report(
      early,
      {.severity = skew > audit.tolerance() ? Severity::error : Severity::warning,
       .message = fmt::format("{} started before the launch: the device clock is at least {} early",
                              share(early.size(), audit.checked(), "device event"),
                              util::format_duration(skew)),
       .impact = "launch latency and overlap with the host are wrong; durations are unaffected"},
      [](const Fault& fault) {
        return fmt::format("{}: {} before {}", describe(fault.event),
                           util::format_duration(lead_of(fault)), fault.other.name());
      });
}

}  // namespace

Rule launch_before_work() {
  return {.id = "launch-before-work",
          .summary = "Work starts after its launch.",
          .explanation = explanation,
          .tolerance = 10 * util::microsecond,
          .check = check};
}

}  // namespace tracevet::check::rules
