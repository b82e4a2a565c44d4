#include "check/session/device_records.hpp"

#include <algorithm>
#include <array>

#include "check/session/device_annotations.hpp"
#include "check/session/pairing.hpp"
#include "check/session/record_judge.hpp"
#include "check/session/rules.hpp"

namespace tracevet::check {
namespace records {
namespace {

using enum model::Severity;

constexpr std::string_view id = "device-records";
constexpr std::string_view explanation = R"(
A simulated device keeps a journal of every call and all work, whether or not the profiler asked to hear
of them. `tracevet run` and `tracevet judge` hold each trace of a simulated back end to it. `tracevet check`
has only the trace, and cannot.

Each record that lies inside the recording must appear once, with its name, times, row, flows, operator
and args, and no other device event may appear. The header must describe the devices and the tracer's
versions, rows must have their names and order, and each annotation must be repeated around its work.
A record within a moment of either end of the recording may be in or out.

An arg that tracevet does not know is not judged. Before PyTorch 2.14, and in a trace from PyTorch's
Python exporter, args may be missing, and flows and the names of rows are left to the other rules.
)";

constexpr Code lost{"lost", error, "a record from inside the recording is not in the trace",
                    "the trace lacks {count:event} of `{subject}` that the device reported",
                    "counts and totals are too low; the events that are there are unaffected"};
constexpr Code extra{"extra", error, "an event is none of this recording's records",
                     "the trace has {count:event} of `{subject}` that this recording should not",
                     "counts and totals are too high; the other events are unaffected"};
constexpr Code repeated{"repeated", error, "a record is in the trace more than once",
                        "the trace repeats {count:event} of `{subject}`", extra.impact};

void report_unpaired(const Pairing& pairing, Nanoseconds base_time, Mismatches& mismatches) {
  for (const DeviceRecord* record : pairing.lost) {
    const Event entry = record->entry;
    mismatches.add(
        lost, record->form->category, {},
        fmt::format("{}, at about ts {} (line {} of the journal)",
                    entry.name().empty() ? entry.label().category : describe(entry),
                    (record->start.earliest - base_time) / util::microsecond, entry.place().line));
  }
  for (const Event event : pairing.extra) {
    mismatches.add(extra, std::string(event.label().category), event,
                   "the device has no such record, or it lies outside what was recorded");
  }
  for (const Event event : pairing.repeated)
    mismatches.add(repeated, std::string(event.label().category), event, "it is there already");
}

/// What Kineto copies from a collective's operator to its kernels, for every vendor.
void check_collective_args(const Trace& trace, bool may_lack, Mismatches& mismatches) {
  constexpr std::array keys{"Collective name",
                            "dtype",
                            "In msg nelems",
                            "Out msg nelems",
                            "Group size",
                            "In split size",
                            "Out split size",
                            "Process Group Name",
                            "Process Group Description",
                            "Process Group Ranks",
                            "Src Rank",
                            "Dst Rank",
                            "Seq",
                            "Comms Id",
                            "Input Tensors start",
                            "Output Tensors start"};
  for (const Event kernel : trace.of(Kind::kernel)) {
    const Event op = kernel.op();
    if (!op || op.name() != "record_param_comms") continue;
    for (const char* key : keys) {
      const Value own = Value::of(kernel.arg(key)).value_or(Value());
      const Value wanted = Value::of(op.arg(key)).value_or(Value());
      const bool agree = own.text == wanted.text && (own.text.empty() || own.type == wanted.type);
      if (agree || (may_lack && !own.type)) continue;
      mismatches.add(own.type ? wrong_field : missing_field, fmt::format("kernel {}", key), kernel,
                     fmt::format("{}, and its operator's is {}", own.type ? own.shown() : "absent",
                                 wanted.type ? wanted.shown() : "absent"));
    }
  }
}

void check_span(const TracerForms& forms, const Pairing& pairing, const Trace& trace,
                Mismatches& mismatches) {
  if (forms.span.empty()) return;
  const auto counted = std::ranges::count_if(pairing.pairs, [&](const Pairing::Pair& pair) {
    return std::ranges::count(forms.counted, pair.record->entry.label().category) > 0;
  });
  for (const Event span : trace.of(Kind::session)) {
    if (!util::glob_matches(forms.span, span.name())) continue;
    if (span.arg("Op count").integer() == counted) return;
    return mismatches.add(wrong_field, "Trace Op count", span,
                          fmt::format("{}, not {}", span.arg("Op count").text(), counted));
  }
  mismatches.add(lost, "Trace", {}, "no span is named " + forms.span);
}

}  // namespace
}  // namespace records

Rule device_records_rule() {
  using namespace records;
  return {.id = id,
          .summary = "The device's events are exactly those of the simulated device's own journal.",
          .explanation = explanation,
          .codes = {lost, extra, repeated, wrong_time, wrong_field, missing_field, wrong_flow,
                    wrong_row_name, wrong_annotation}};
}

Mismatches check_device_records(const Journal& journal, const Session* session, const Trace& trace,
                                const model::Json& header, std::size_t most_examples) {
  Mismatches mismatches(records::id, most_examples);
  // A scenario may adopt the trace of another process, whose device has its own journal.
  if (session == nullptr && std::ranges::count(trace.rows(), journal.pid(), &trace::Row::pid) == 0)
    return mismatches;

  const Pairing pairing = Pairing::of(journal, session, trace);
  mismatches.add_checked(pairing.pairs.size() + pairing.lost.size());
  records::report_unpaired(pairing, base_time_of(trace), mismatches);
  RecordJudge judge(journal, session, trace, mismatches);
  for (const auto& [record, event] : pairing.pairs) judge.check(*record, event);
  judge.check_header(header);
  records::check_collective_args(trace, !judge.is_complete(), mismatches);
  if (session == nullptr) return mismatches;
  if (session->asks_for_device && !session->is_exported_by_python)
    records::check_span(journal.forms(), pairing, trace, mismatches);
  // Kineto widens each by a nanosecond, so that viewers nest the work within it.
  if (!session->filters_activities)
    check_device_annotations(trace, session->is_exported_by_python ? 0 : 1, mismatches);
  return mismatches;
}

}  // namespace tracevet::check
