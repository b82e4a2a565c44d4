#include "tracer/faults.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include <c10/util/Exception.h>
#include <unistd.h>

namespace softdev {
namespace {

// Longer than a kernel waits for a busy core, and shorter than the second that would put it outside
// the recording.
constexpr std::int64_t skew_ns = 250'000'000;

using Filter = bool (*)(const Record&);

bool is_call(const Record& record) { return record.kind == RecordKind::call; }
bool is_work(const Record& record) { return record.is_work(); }
bool is_kernel(const Record& record) { return record.kind == RecordKind::kernel; }
bool is_copy(const Record& record) { return record.kind == RecordKind::copy; }
bool is_launch(const Record& record) { return is_call(record) && record.has_flow; }
bool is_graph_launch(const Record& record) {
  return record.name == std::string_view("softGraphLaunch");
}

void cut_flow(Record& record) { record.has_flow = false; }
void forget_annotation(Record& record) { record.annotation_id = 0; }
void zero_times(Record& record) { record.start = record.end = 0; }
void zero_duration(Record& record) { record.end = record.start; }
void mistake_unit(Record& record) { record.end += 999 * (record.end - record.start); }
void move_to_stream_zero(Record& record) { record.tid = 0; }
void move_to_host_process(Record& record) { record.pid = getpid(); }
void blank_name(Record& record) { record.name = ""; }

/// Picks the second of every four. Spares the first, whose loss a window's edge would excuse.
auto some(Filter filter) {
  return [filter, seen = 0](const Record& record) mutable {
    return filter(record) && ++seen % 4 == 2;
  };
}

void change(Records& records, auto picks, auto tamper) {
  for (auto& record : records) {
    if (picks(record)) tamper(record);
  }
}

/// Unlike `std::erase_if`, never copies `picks`, which may be counting.
void lose(Records& records, auto picks) { std::erase_if(records, std::ref(picks)); }

void shift(Records& records, Filter filter, std::int64_t ns) {
  change(records, filter, [ns](Record& record) {
    record.start += ns;
    record.end += ns;
  });
}

/// Gives some launches, and their work, a field of the launch before.
void repeat_previous(Records& records, int Record::* field) {
  std::map<int, int> stale_by_correlation;
  auto picks = some(is_launch);
  int previous = 0;
  for (const Record& record : records) {
    if (picks(record)) stale_by_correlation[record.correlation] = previous;
    if (is_launch(record)) previous = record.*field;
  }
  change(
      records, [&](const Record& each) { return stale_by_correlation.contains(each.correlation); },
      [&](Record& each) { each.*field = stale_by_correlation.at(each.correlation); });
}

void lose_replays(Records& records) {
  std::map<int, bool> lost_by_correlation;
  auto picks = some(is_graph_launch);
  for (const Record& record : records) lost_by_correlation[record.correlation] |= picks(record);
  lose(records, [&](auto& each) { return is_work(each) && lost_by_correlation[each.correlation]; });
}

void overflow_buffer(Records& records) {
  lose(records, [room = 4](const Record& each) mutable { return is_work(each) && --room < 0; });
}

void duplicate_kernels(Records& records) {
  Records twins;
  change(records, some(is_kernel), [&](const Record& kernel) { twins.push_back(kernel); });
  records.insert(records.end(), twins.begin(), twins.end());
}

void leak_into_next(Records& records) {
  static Records previous;
  const Records stale = std::exchange(previous, records);
  records.insert(records.end(), stale.begin(), stale.end());
}

void record_only_once(Records& records) {
  static bool torn_down = false;
  if (std::exchange(torn_down, true)) records.clear();
}

void crash(Records& /*records*/) { (void)std::raise(SIGSEGV); }

void hang(Records& /*records*/) {
  while (true) pause();
}

struct Fault {
  std::string_view name;
  void (*apply)(Records&);
};

constexpr auto faults = std::to_array<Fault>({
    {"graph-launch-no-flow", [](Records& all) { change(all, is_graph_launch, cut_flow); }},
    {"kernel-no-flow", [](Records& all) { change(all, is_kernel, cut_flow); }},
    {"lost-kernels", [](Records& all) { lose(all, some(is_kernel)); }},
    {"lost-replays", lose_replays},
    {"lost-launches", [](Records& all) { lose(all, some(is_launch)); }},
    {"lost-copies", [](Records& all) { lose(all, is_copy); }},
    {"lost-annotations", [](Records& all) { change(all, is_work, forget_annotation); }},
    {"buffer-overflow", overflow_buffer},
    {"no-device-events", [](Records& all) { all.clear(); }},
    {"duplicate-kernels", duplicate_kernels},
    {"device-clock-early", [](Records& all) { shift(all, is_work, -skew_ns); }},
    {"device-clock-late", [](Records& all) { shift(all, is_work, skew_ns); }},
    {"call-clock-early", [](Records& all) { shift(all, is_launch, -skew_ns); }},
    {"zero-timestamps", [](Records& all) { change(all, some(is_kernel), zero_times); }},
    {"zero-durations", [](Records& all) { change(all, is_kernel, zero_duration); }},
    {"inflated-durations", [](Records& all) { change(all, is_kernel, mistake_unit); }},
    {"reused-correlation", [](Records& all) { repeat_previous(all, &Record::correlation); }},
    {"stale-external-id", [](Records& all) { repeat_previous(all, &Record::operator_id); }},
    {"wrong-stream", [](Records& all) { change(all, is_work, move_to_stream_zero); }},
    {"wrong-device", [](Records& all) { change(all, is_work, move_to_host_process); }},
    {"blank-names", [](Records& all) { change(all, some(is_kernel), blank_name); }},
    {"leak-into-next", leak_into_next},
    {"records-only-once", record_only_once},
    {"crash-on-stop", crash},
    {"hang-on-stop", hang},
});

std::atomic<const Fault*> injected = nullptr;

std::string fault_names() {
  std::string names;
  for (const Fault& fault : faults) names.append(names.empty() ? "" : ", ").append(fault.name);
  return names;
}

}  // namespace

void inject_fault(std::string_view name) {
  const auto* const found = std::ranges::find(faults, name, &Fault::name);
  TORCH_CHECK(name.empty() || found != faults.end(), "the soft device has no fault '", name,
              "'; it has ", fault_names());
  injected = name.empty() ? nullptr : found;
}

std::string_view injected_fault() {
  const Fault* fault = injected;
  return fault == nullptr ? "" : fault->name;
}

void apply_injected_fault(Records& records) {
  if (const Fault* fault = injected) fault->apply(records);
}

}  // namespace softdev
