#include "check/recording.hpp"
#include "check/rule.hpp"
#include "trace/repair.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
A process that dies during export, a full disk or a stale file handle leaves a trace that is empty
or stops in the middle. A trace that holds only metadata and the profiler's own span counts as empty.

When events may have been lost with the end of the file, rules that look for a missing event report
notes instead of errors. The same holds for a copy in which `tracevet repair` has recorded such a
loss, and that copy gets a warning.
)";

std::string_view impact_of_cut(const Trace& trace) {
  if (trace.size() == 0) return "there is nothing to save; export or fetch it again";
  if (trace.contents().outline.ends_among_events) {
    return "counts and totals are too low; the events that are there can be trusted, and "
           "`tracevet repair` saves them";
  }
  return "strict parsers reject the file; the events that are there can be trusted, and "
         "`tracevet repair` saves them";
}

void check(const Trace& trace, Audit& audit) {
  audit.add_checked(std::max<std::uint64_t>(trace.size(), 1));
  const trace::Contents& contents = trace.contents();
  const trace::DefectTally& cut = contents.outline.defects[trace::Defect::cut_short];

  if (cut.items > 0) {
    const std::string cause = contents.damage.empty() ? "" : ": " + contents.damage;
    return audit.report(1,
                        {.message = fmt::format("the file is cut short after {}{}",
                                                util::count_of(trace.size(), "event"), cause),
                         .impact = impact_of_cut(trace)},
                        cut.spots);
  }
  if (!contents.damage.empty()) {
    return audit.report(1, {.message = contents.damage,
                            .impact = "any byte may be wrong; fetch the file again if you can"});
  }
  if (const auto loss = trace::recorded_loss(trace)) {
    audit.report(
        1, {.severity = Severity::warning,
            .message = "this is a repaired copy, and lacks events: " + util::shorten(*loss, 200),
            .impact = "counts and totals are too low; the events that are there can be "
                      "trusted"});
  }
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    if (is_activity(trace[id].kind())) return;
  }
  audit.report(1,
               {.message = contents.outline.is_blank ? "the file is empty"
                           : trace.size() == 0 ? "the trace has no events"
                                               : "the trace has no events but the profiler's own",
                .impact = "nothing was recorded, or nothing was written"});
}

}  // namespace

Rule file_complete() {
  return {.id = "file-complete",
          .summary = "The file has events, is closed, and its compression is intact.",
          .explanation = explanation,
          .check = check};
}

}  // namespace tracevet::check::rules
