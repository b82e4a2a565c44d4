#include "check/recording.hpp"
#include "check/rule.hpp"
#include "trace/repair.hpp"

namespace tracevet::check::rules::file_complete {
namespace {

constexpr std::string_view explanation = R"(
A process that dies during export, a full disk or a stale file handle leaves a trace that is empty
or stops in the middle. A trace that holds only metadata and the profiler's own span counts as empty.

When events may have been lost with the end of the file, rules that look for a missing event report
notes instead of errors. The same holds for a copy in which `tracevet repair` has recorded such a
loss, and that copy gets a warning.
)";

constexpr std::string_view cut_short = "the file is cut short after {events:event}{damage?: }";
constexpr Code cut_before_events{"cut-before-events", error, "the file ends before its first event",
                                 cut_short, "there is nothing to save; export or fetch it again"};
constexpr Code cut_among_events{"cut-among-events", error, "the file ends among its events",
                                cut_short,
                                "counts and totals are too low; the events that are there can be "
                                "trusted, and `tracevet repair` saves them"};
constexpr Code cut_after_events{"cut-after-events", error, "the file ends after its last event",
                                cut_short,
                                "strict parsers reject the file; the events that are there can be "
                                "trusted, and `tracevet repair` saves them"};
constexpr Code damaged{"damaged", error, "its compression is damaged", "{damage}",
                       "any byte may be wrong; fetch the file again if you can"};
constexpr Code repaired{"repaired", warning, "it is a repaired copy that lacks events",
                        "this is a repaired copy, and lacks events: {loss}",
                        "counts and totals are too low; the events that are there can be trusted"};
constexpr std::string_view nothing = "nothing was recorded, or nothing was written";
constexpr Code empty_file{"empty-file", error, "the file is empty", "the file is empty", nothing};
constexpr Code no_events{"no-events", error, "the list of events is empty",
                         "the trace has no events", nothing};
constexpr Code no_activity{"no-activity", error, "it has only metadata and the profiler's span",
                           "the trace has no events but the profiler's own", nothing};

void check(const Trace& trace, Audit& audit) {
  audit.add_checked(std::max<std::uint64_t>(trace.size(), 1));
  const trace::Contents& contents = trace.contents();
  const trace::DefectTally& cut = contents.outline.defects[trace::Defect::cut_short];

  if (cut.items > 0) {
    const Code& code = trace.size() == 0                    ? cut_before_events
                       : contents.outline.ends_among_events ? cut_among_events
                                                            : cut_after_events;
    return audit.report(
        code, 1, {{"events", std::int64_t{trace.size()}}, {"damage", contents.damage}}, cut.spots);
  }
  if (!contents.damage.empty()) return audit.report(damaged, 1, {{"damage", contents.damage}});
  if (const auto loss = trace::recorded_loss(trace))
    audit.report(repaired, 1, {{"loss", util::shorten(*loss, 200)}});
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    if (is_activity(trace[id].kind())) return;
  }
  audit.report(contents.outline.is_blank ? empty_file
               : trace.size() == 0       ? no_events
                                         : no_activity,
               1);
}

}  // namespace

Rule rule() {
  return {.id = "file-complete",
          .summary = "The file has events, is closed, and its compression is intact.",
          .explanation = explanation,
          .codes = {cut_before_events, cut_among_events, cut_after_events, damaged, repaired,
                    empty_file, no_events, no_activity},
          .judges_file = true,
          .check = check};
}

}  // namespace tracevet::check::rules::file_complete
