#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "check/rule.hpp"

namespace tracevet::check::rules::row_identity {
namespace {

constexpr std::string_view explanation = R"(
Viewers group events by pid and tid, and analysers by the `device` and `stream` args, so the two must
agree. Sync records may use rows of their own, PyTorch's Python exporter may move a graph's kernels, and
on some back ends, such as MTIA, a tid is not a stream.

It is a warning if an event's device or stream contradicts the rest of the trace:

- a stream or device that is given on a launch must be that of its work;
- a context belongs to one device;
- a copy is not filed under an unknown stream while its thread was using a known one.
)";

std::string with_args(const Violation& violation) {
  const Event event = violation.event;
  return fmt::format("{}: pid {}, tid {}, but device {}, stream {}", describe(event),
                     event.row().written_pid, event.row().tid, event.arg("device").text(),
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
constexpr Code odd_caller =
    odd_thread.variant("odd-caller", note, "as odd-thread, on a thread that has only calls");
constexpr Code unnamed_device{
    "unnamed-device", warning, "a device has no `process_name`",
    "{count:stream} belonged to a device whose row has no name",
    "viewers show the device as an unknown process; all numbers are right"};
constexpr std::string_view misfiled =
    "figures by device or stream are doubtful; durations are unaffected";
constexpr Code host_on_device{"host-on-device", warning, "a host event is in a device's process",
                              "{count:host event} sat among a device's rows",
                              "viewers show them as the device's; times are unaffected"};
constexpr Code not_as_launched{"not-as-launched",
                               warning,
                               "a launch names another stream or device than its work's",
                               "{count:launch} named another stream or device than the work ran on",
                               misfiled,
                               [](const Violation& pair) { return relate(pair, "ran"); }};
constexpr Code stray_context{
    "stray-context", warning, "work is on another device than the rest of its context",
    "{count:device event} sat on another device than the rest of their context", misfiled};
constexpr Code unknown_stream{
    "unknown-stream", warning, "a copy is on the stream that stands for an unknown one",
    "{count:copy} sat on no real stream, while their thread used another", misfiled};
constexpr Code unknown_sole_stream = unknown_stream.variant(
    "unknown-sole-stream", note, "as unknown-stream, but its thread used only one");
constexpr Code wide_stream{"wide-stream", warning, "a stream's tid does not fit 32 bits",
                           "{count:stream} had a tid that does not fit 32 bits",
                           "viewers may draw several streams as one; durations are unaffected"};
constexpr Code unsigned_stream{"unsigned-stream", note,
                               "a wait on no stream gives 4294967295 for -1",
                               "{count:wait} had 4294967295 for a stream, in place of -1",
                               "analysers take it for a real stream; times are unaffected"};
constexpr Code relabelled_device{
    "relabelled-device", warning, "a device has two different labels",
    "{count:device} had two different labels",
    "viewers may show it as another kind of device; all numbers are right"};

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
  for (const Kind kind :
       {Kind::kernel, Kind::copy, Kind::memset, Kind::graph_node, Kind::device_wait}) {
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
      if (kind == Kind::device_wait && stream == 0xFFFF'FFFF) audit.flag(unsigned_stream, event);
    }
  }
  audit.report(wrong_row, misplaced);
}

void check_host_rows(const Trace& trace, const std::vector<Numbers>& numbers, Audit& audit) {
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const auto& [pid, tid] = numbers[row];
    audit.add_checked(trace.host_slices(row).size());
    if (tid.value_or(0) >= 0 && (pid != 0 || tid != 0)) continue;
    // Calls with no operator are on a row of their own whatever its id.
    const bool is_apart = pid != 0 && std::ranges::all_of(trace.host_slices(row), [](Event slice) {
                            return is_call(slice.kind()) && !slice.parent();
                          });
    for (const Event slice : trace.host_slices(row))
      audit.flag(is_apart ? odd_caller : odd_thread, slice);
  }
}

/// In a container, the host's small pid can be a device's too. So it takes a second host process.
void check_host_processes(const Trace& trace, Audit& audit) {
  std::set<std::uint32_t> devices;
  std::map<std::uint32_t, std::size_t> hosts;
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    const trace::Row& own = trace.rows()[row];
    if (!trace.device_work(row).empty() || (own.pid == "0" && trace.header().has("schemaVersion")))
      devices.insert(own.process);
    hosts[own.process] += trace.host_slices(row).size();
  }
  if (std::ranges::none_of(hosts, [&](const auto& host) {
        return host.second > 0 && !devices.contains(host.first);
      }))
    return;
  std::vector<std::uint8_t> is_on_device;
  for (const trace::Row& row : trace.rows())
    is_on_device.push_back(devices.contains(row.process) ? 1 : 0);
  for (const Kind kind : {Kind::op, Kind::annotation, Kind::python, Kind::memory,
                          Kind::runtime_call, Kind::driver_call}) {
    for (const Event event : trace.of(kind)) {
      const bool is_odd_thread = is_on_device[event.row_id()] != 0 && event.row().pid == "0" &&
                                 event.row().tid == "0" && kind != Kind::python &&
                                 kind != Kind::memory;
      if (is_on_device[event.row_id()] != 0 && !is_odd_thread) audit.flag(host_on_device, event);
    }
  }
}

/// Calls give streams as numbers, or as pointers in quotes.
std::optional<std::int64_t> number_in(trace::ArgValue value) {
  if (!value.is(trace::JsonType::string)) return value.integer();
  const std::string text = value.text();
  std::int64_t number = 0;
  if (!text.starts_with("0x")) return util::parse_integer(text);
  std::from_chars(text.data() + 2, text.data() + text.size(), number, 16);
  return number;
}

void check_launches(const Trace& trace, Audit& audit) {
  const std::array keys{trace.key("stream"), trace.key("device")};
  for (const Event call : trace.calls()) {
    if (!call.has_work() || call.role() == Role::graph_launch) continue;
    const Event work = call.work().front();
    const bool differs = std::ranges::any_of(keys, [&](trace::ArgKey key) {
      const auto named = number_in(call.arg(key));
      return named && work.arg(key).integer().value_or(*named) != *named;
    });
    if (differs) audit.flag(not_as_launched, call, work);
  }
}

void check_contexts(const Trace& trace, Audit& audit) {
  const trace::ArgKey key = trace.key("context");
  std::set<std::uint32_t> devices;
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    if (!trace.device_work(row).empty()) devices.insert(trace.rows()[row].process);
  }
  if (devices.size() < 2) return;
  std::map<std::int64_t, std::map<std::uint32_t, std::vector<Event>>> contexts;
  for (const Event kernel : trace.of(Kind::kernel)) {
    if (const auto context = kernel.arg(key).integer())
      contexts[*context][kernel.row().process].push_back(kernel);
  }
  for (const auto& [context, by_device] : contexts) {
    std::size_t most = 0;
    for (const auto& [device, kernels] : by_device) most = std::max(most, kernels.size());
    for (const auto& [device, kernels] : by_device) {
      // Some tracers give all devices one context, and use them more evenly than this.
      if (10 * kernels.size() > most) continue;
      for (const Event kernel : kernels) audit.flag(stray_context, kernel);
    }
  }
}

/// By thread and device: the streams that ran its kernels.
using Users = std::map<std::pair<std::uint32_t, std::uint32_t>, std::set<std::uint32_t>>;

Users streams_by_user(const Trace& trace) {
  Users users;
  for (const Event kernel : trace.of(Kind::kernel)) {
    if (kernel.parent())
      users[{kernel.parent().row_id(), kernel.row().process}].insert(kernel.row_id());
  }
  return users;
}

void check_streams(const Trace& trace, const std::vector<Numbers>& numbers, Audit& audit) {
  Users users;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const Events work = trace.device_work(row);
    if (work.empty() || !numbers[row].tid) continue;
    if (*numbers[row].tid > 0xFFFF'FFFFLL) audit.flag(wide_stream, work.front());
    if (numbers[row].tid != trace.profile().args.unknown_stream ||
        std::ranges::find(work, Kind::kernel, &Event::kind) != work.end())
      continue;
    if (users.empty()) users = streams_by_user(trace);
    for (const Event copy : work) {
      const auto user =
          copy.parent() ? users.find({copy.parent().row_id(), copy.row().process}) : users.end();
      if (user != users.end())
        audit.flag(user->second.size() > 1 ? unknown_stream : unknown_sole_stream, copy);
    }
  }
}

void check_relabelling(const Trace& trace, Audit& audit) {
  const trace::ArgKey key = trace.key("labels");
  std::map<std::uint32_t, trace::ArgValue> labels;  // Of the processes that are only a device.
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    if (!trace.device_work(row).empty()) labels.try_emplace(trace.rows()[row].process);
  }
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    if (!trace.host_slices(row).empty()) labels.erase(trace.rows()[row].process);
  }
  for (const Event event : trace.of(Kind::metadata)) {
    const auto label = labels.find(event.row().process);
    if (label == labels.end() || event.name() != "process_labels") continue;
    if (!label->second) label->second = event.arg(key);
    if (label->second == event.arg(key)) continue;
    audit.flag(relabelled_device, event);
    labels.erase(label);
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
  if (!trace.profile().quirks.tids_are_not_streams) {
    check_host_processes(trace, audit);
    check_launches(trace, audit);
    check_contexts(trace, audit);
    check_streams(trace, numbers, audit);
  }
  check_labels(trace, audit);
  check_relabelling(trace, audit);
}

}  // namespace

Rule rule() {
  return {.id = "row-identity",
          .summary = "An event's row agrees with its args, its launch and similar events.",
          .explanation = explanation,
          .codes = {wrong_row, odd_thread, host_on_device, not_as_launched, stray_context,
                    unknown_stream, unknown_sole_stream, wide_stream, unnamed_device,
                    relabelled_device, odd_caller, unsigned_stream},
          .args = {"device", "stream", "original_stream", "context", "labels"},
          .aspects = about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::row_identity
