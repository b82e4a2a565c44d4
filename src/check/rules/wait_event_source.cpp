#include <algorithm>

#include "check/edits.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::wait_event_source {
namespace {

constexpr std::string_view explanation = R"(
`wait_on_cuda_event_record_corr_id` tells which `cudaEventRecord` a stream or the host waited for. Events
are reused, so a careless lookup finds a later record, or one from an earlier recording.

A value of -1 names no record. A record that is not in the trace is only a warning, since it may
have been made during warm-up.

If the trace has device records of syncs, a sync that lacks one is a warning.
)";

std::string with_source(const Violation& violation) {
  return fmt::format("{} names correlation {}", describe(violation.event),
                     violation.event.arg("wait_on_cuda_event_record_corr_id").text());
}

constexpr std::string_view impact =
    "dependencies between streams, and so the critical path, are wrong; times are unaffected";
constexpr Code later{"later-record",
                     error,
                     "the record came after the wait",
                     "{share:wait} named an event record that came later",
                     impact,
                     with_source};
constexpr Code not_a_record{"not-a-record",
                            error,
                            "the call that is named records no event",
                            "{share:wait} named a call that records no event",
                            impact,
                            with_source};
constexpr Code absent{"absent-record",
                      warning,
                      "the record is not in the trace",
                      "{share:wait} named an event record that is not in the trace",
                      impact,
                      with_source};
constexpr Code unrecorded{"unrecorded-sync", warning,
                          "a sync has no record on the device, though others do",
                          "{count:sync} had no record on the device, though others do", impact};

void check_records(const Trace& trace, Audit& audit) {
  const auto is_sync = [](Event call) {
    return call && call.kind() == Kind::runtime_call && call.is_timed() &&
           (call.role() == Role::device_sync || call.role() == Role::stream_sync ||
            call.role() == Role::event_sync);
  };
  if (std::ranges::none_of(trace.of(Kind::device_wait), is_sync, &Event::parent)) return;
  // Not every tracer records a sync of the whole device, even one that records the others.
  const auto is_whole = [](Event call) { return call && call.role() == Role::device_sync; };
  const bool records_whole =
      std::ranges::any_of(trace.of(Kind::device_wait), is_whole, &Event::parent);
  std::optional<Cut> cut;
  for (const Event call : trace.calls()) {
    if (!is_sync(call) || !trace.waits_with(call.correlation()).empty()) continue;
    if (is_whole(call) && !records_whole) continue;
    if (!cut) cut = Cut::of(trace);
    if (!cut->goes_through(call)) audit.flag(unrecorded, call);
  }
}

void check(const Trace& trace, Audit& audit) {
  check_records(trace, audit);
  const trace::ArgKey source_key = trace.key("wait_on_cuda_event_record_corr_id");
  // Older versions leave these calls out.
  const bool has_records =
      std::ranges::count(trace.labels(), Role::event_record, &trace::Label::role) > 0;
  for (const Event wait : trace.of(Kind::device_wait)) {
    const std::int64_t source = wait.arg(source_key).integer().value_or(-1);
    if (source == -1) continue;
    audit.add_checked();
    const Events calls = trace.calls_with(source);
    const Event record = calls.empty() ? Event() : calls.front();
    const Event call = wait.parent() ? wait.parent() : wait;
    const bool starts_later = record && record.is_timed() && call.is_timed() &&
                              record.start() > call.end() + trace.resolution();
    if (starts_later || (wait.correlation() != 0 && source >= wait.correlation())) {
      audit.flag(later, wait, record);
    } else if (record && record.role() != Role::event_record && record.name() != "INVALID") {
      // A profile that knows none of the trace's event records cannot say what this call is.
      if (has_records || record.role() != Role::none) audit.flag(not_a_record, wait, record);
    } else if (!record && has_records) {
      audit.flag(absent, wait);
    }
  }
}

}  // namespace

Rule rule() {
  return {.id = "wait-event-source",
          .summary = "A wait that names an event record names an earlier one.",
          .explanation = explanation,
          .codes = {later, not_a_record, absent, unrecorded},
          .args = {"wait_on_cuda_event_record_corr_id"},
          .aspects = about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::wait_event_source
