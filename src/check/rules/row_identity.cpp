#include <set>

#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
Viewers group events by pid and tid, and analysers by the `device` and `stream` args, so the two must
agree. Sync records may use rows of their own, PyTorch's Python exporter may move a graph's kernels, and
on some back ends, such as MTIA, a tid is not a stream.

These warn: a host event with a negative tid, or with both ids zero; and a device that has no
`process_name` when other rows do.
)";

std::string with_args(const Violation& violation) {
  const Event event = violation.event;
  return fmt::format("{}: pid {}, tid {}, but device {}, stream {}", describe(event),
                     event.row().pid, event.row().tid, event.arg("device").text(),
                     event.arg("stream").text());
}

constexpr Code wrong_row{"wrong-row",
                         error,
                         "a device event's row is not its device and stream",
                         "{share:device event} sat on a row other than their device and stream",
                         "figures by device or stream are wrong; durations are unaffected",
                         with_args};
constexpr Code odd_thread{
    "odd-thread", warning, "a host event has a negative tid, or both ids zero",
    "{count:host event} had a negative or zero thread id",
    "viewers put them on a row that is not their thread's; times are unaffected"};
constexpr Code unnamed_device{
    "unnamed-device", warning, "a device has no `process_name`",
    "{count:stream} belonged to a device whose row has no name",
    "viewers show the device as an unknown process; all numbers are right"};

/// What a row's pid and tid say as numbers.
struct Numbers {
  std::optional<std::int64_t> pid;
  std::optional<std::int64_t> tid;
};

std::vector<Numbers> numbers_by_row(const Trace& trace) {
  constexpr std::string_view old_prefix = "stream ";
  std::vector<Numbers> numbers;
  for (const trace::Row& row : trace.rows()) {
    numbers.push_back({util::parse_integer(row.pid),
                       util::parse_integer(row.tid.substr(
                           row.tid.starts_with(old_prefix) ? old_prefix.size() : 0))});
  }
  return numbers;
}

bool is_row_of_stream(std::int64_t tid, std::int64_t stream, Kind kind) {
  constexpr std::int64_t sync_rows = 1'000'000;
  // Kineto makes a tid positive, and some versions cut it to 32 bits.
  const auto low = [](std::int64_t number) { return static_cast<std::uint32_t>(number); };
  if (low(tid) == low(stream) || low(tid) == 0 - low(stream)) return true;
  return kind == Kind::device_wait && (tid == -1 || low(tid) == low(stream) + sync_rows);
}

void check_device_events(const Trace& trace, const std::vector<Numbers>& numbers, Audit& audit) {
  const trace::ArgKey device_key = trace.key("device");
  const trace::ArgKey stream_key = trace.key("stream");
  const trace::ArgKey moved_from = trace.key("original_stream");
  Violations misplaced;
  for (const Kind kind : {Kind::kernel, Kind::copy, Kind::memset, Kind::device_wait}) {
    for (const Event event : trace.of(kind)) {
      const auto& [pid, tid] = numbers[event.row_id()];
      if (kind == Kind::device_wait && pid == -1) continue;
      audit.add_checked();
      const auto device = event.arg(device_key).integer();
      const auto stream = event.arg(stream_key).integer();
      const bool is_off_stream = tid && stream && !is_row_of_stream(*tid, *stream, kind) &&
                                 !trace.profile().quirks.tids_are_not_streams &&
                                 !event.arg(moved_from);
      // In a container, a small process id can equal a device's by chance.
      constexpr std::int64_t most_devices = 256;
      const bool is_on_host = event.parent() &&
                              event.parent().row().process == event.row().process &&
                              pid > most_devices;
      if ((pid && device && *pid != *device) || is_off_stream || is_on_host)
        misplaced.push_back({event});
    }
  }
  audit.report(wrong_row, misplaced);
}

void check_host_rows(const Trace& trace, const std::vector<Numbers>& numbers, Audit& audit) {
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const auto& [pid, tid] = numbers[row];
    audit.add_checked(trace.host_slices(row).size());
    if (tid.value_or(0) >= 0 && (pid != 0 || tid != 0)) continue;
    for (const Event slice : trace.host_slices(row)) audit.flag(odd_thread, slice);
  }
}

void check_labels(const Trace& trace, Audit& audit) {
  std::set<std::uint32_t> named;
  for (const Event event : trace.of(Kind::metadata)) {
    if (event.name() == "process_name") named.insert(event.row().process);
  }
  if (named.empty()) return;  // Tools that trim a trace drop all metadata.
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    const Events work = trace.device_work(row);
    if (!work.empty() && !named.contains(work.front().row().process))
      audit.flag(unnamed_device, work.front());
  }
}

void check(const Trace& trace, Audit& audit) {
  const std::vector<Numbers> numbers = numbers_by_row(trace);
  check_device_events(trace, numbers, audit);
  check_host_rows(trace, numbers, audit);
  check_labels(trace, audit);
}

}  // namespace

Rule row_identity() {
  return {.id = "row-identity",
          .summary = "A device event's row agrees with its device and stream args.",
          .explanation = explanation,
          .codes = {wrong_row, odd_thread, unnamed_device},
          .args = {"device", "stream", "original_stream"},
          .check = check};
}

}  // namespace tracevet::check::rules
