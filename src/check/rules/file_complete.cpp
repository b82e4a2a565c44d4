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

A file in Perfetto's format is read up to its first packet that is cut or cannot be decoded, and the
finding gives that packet's offset in bytes. Slices that had not ended by then are left out.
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
constexpr std::string_view some_are_lost =
    "counts and totals are too low; the events that are there can be trusted";
constexpr Code damaged_packet{
    "damaged-packet", error, "a Perfetto packet cannot be decoded",
    "the file is damaged after {events:event}{damage?: }",
    "the rest of the file was not read; the events before the damage were judged"};
constexpr Code undefined_id{"undefined-id", error, "a Perfetto packet uses an id that none defines",
                            "{count:packet} used an id that the file does not define",
                            some_are_lost};
constexpr Code lost_packets{"lost-packets", warning, "Perfetto's writer has lost packets",
                            "packets were lost in {count:place} during the recording",
                            some_are_lost};
constexpr Code unmatched_end{"unmatched-end", note, "a Perfetto slice ends, but never began",
                             "{count:slice} ended without having begun",
                             "they probably began before the recording, and are left out"};
constexpr std::string_view nothing = "nothing was recorded, or nothing was written";
constexpr Code empty_file{"empty-file", error, "the file is empty", "the file is empty", nothing};
constexpr Code no_events{"no-events", error, "the list of events is empty",
                         "the trace has no events", nothing};
constexpr Code no_activity{"no-activity", error, "it has only metadata and the profiler's span",
                           "the trace has no events but the profiler's own", nothing};

/// Returns whether the file is cut short or damaged.
bool report_early_end(const Trace& trace, Audit& audit) {
  const trace::Contents& contents = trace.contents();
  const Parameters parameters{{"events", std::int64_t{trace.size()}}, {"damage", contents.damage}};
  const trace::DefectTally& damage = contents.outline.defects[trace::Defect::damaged_packet];
  audit.report(damaged_packet, damage.items, parameters, damage.spots);

  const trace::DefectTally& cut = contents.outline.defects[trace::Defect::cut_short];
  Code code = trace.size() == 0                    ? cut_before_events
              : contents.outline.ends_among_events ? cut_among_events
                                                   : cut_after_events;
  if (trace.size() > 0 && trace.format() != trace::Format::json) code.impact = some_are_lost;
  audit.report(code, cut.items, parameters, cut.spots);
  return damage.items + cut.items > 0;
}

void check(const Trace& trace, Audit& audit) {
  audit.add_checked(std::max<std::uint64_t>(trace.size(), 1));
  const trace::Contents& contents = trace.contents();
  const auto report = [&](const Code& code, trace::Defect defect) {
    const trace::DefectTally& tally = contents.outline.defects[defect];
    audit.report(code, tally.items, {}, tally.spots);
  };
  report(undefined_id, trace::Defect::undefined_id);
  report(lost_packets, trace::Defect::lost_packets);
  report(unmatched_end, trace::Defect::unmatched_end);

  if (report_early_end(trace, audit)) return;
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
          .codes = {cut_before_events, cut_among_events, cut_after_events, damaged, damaged_packet,
                    undefined_id, lost_packets, unmatched_end, repaired, empty_file, no_events,
                    no_activity},
          .judges_file = true,
          .check = check};
}

}  // namespace tracevet::check::rules::file_complete
