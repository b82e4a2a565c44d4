#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
`wait_on_cuda_event_record_corr_id` tells which `cudaEventRecord` a stream or the host waited for. Events
are reused, so a careless lookup finds a later record, or one from an earlier recording.

-1 names none. A record that is not in the trace warns, since it may have been made during warm-up.
)";

void check(const Trace& trace, Audit& audit) {
  const trace::ArgKey source_key = trace.key("wait_on_cuda_event_record_corr_id");
  // Older versions leave these calls out.
  const bool has_records =
      std::ranges::count(trace.labels(), Role::event_record, &trace::Label::role) > 0;
  Faults later;
  Faults not_records;
  Faults absent;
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
      later.push_back({wait, record});
    } else if (record && record.role() != Role::event_record && record.name() != "INVALID") {
      not_records.push_back({wait, record});
    } else if (!record && has_records) {
      absent.push_back({wait});
    }
  }
  const auto report = [&](const Faults& faults, Severity severity, std::string_view problem) {
    audit.report(
        faults,
        {severity,
         fmt::format("{} named {}", share(faults.size(), audit.checked(), "wait"), problem),
         "dependencies between streams, and so the critical path, are wrong; times are unaffected"},
        [&](const Fault& fault) {
          return fmt::format("{} names correlation {}", describe(fault.event),
                             fault.event.arg(source_key).text());
        });
  };
  report(later, Severity::error, "an event record that came later");
  report(not_records, Severity::error, "a call that records no event");
  report(absent, Severity::warning, "an event record that is not in the trace");
}

}  // namespace

Rule wait_event_source() {
  return {.id = "wait-event-source",
          .summary = "A wait that names an event record names an earlier one.",
          .explanation = explanation,
          .args = {"wait_on_cuda_event_record_corr_id"},
          .check = check};
}

}  // namespace tracevet::check::rules
