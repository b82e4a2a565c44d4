#include "tracers/faults.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <unistd.h>

#include "tracing/process_mutex.hpp"

namespace softdev {
namespace {

// Longer than a kernel waits for a busy core, and shorter than the second that would put it outside
// the recording.
constexpr std::chrono::milliseconds skew{250};

/// What a fault remembers of this recording. Under the process mutex.
struct History {
  int recordings = 0;
  int candidates = 0;
  Record last_launch;
  std::set<int> doomed_launches;
  Records reported;
  Records left_over;  ///< What the recording before reported.
};

History* history = nullptr;  // Of the fault that is being applied.
Tracer* honest_tracer = nullptr;

using Filter = bool (*)(const Record&);

bool is_work(const Record& record) { return record.is_work(); }
bool is_kernel(const Record& record) { return record.kind == RecordKind::kernel; }
bool is_copy(const Record& record) { return record.kind == RecordKind::copy; }
bool is_launch(const Record& record) {
  return record.kind == RecordKind::call && starts_work(record.api);
}
bool is_graph_launch(const Record& record) {
  return is_launch(record) && record.api == Api::launch_graph;
}
bool is_doomed(const Record& record) {
  return is_work(record) && history->doomed_launches.contains(record.correlation);
}
bool overflows(const Record& record) { return is_work(record) && ++history->candidates > 4; }
bool is_anything(const Record& /*record*/) { return true; }
bool is_after_first_recording(const Record& /*record*/) { return history->recordings > 1; }

/// Picks the second of every four. Spares the first, whose loss a window's edge would excuse.
template <Filter Picks>
bool some(const Record& record) {
  return Picks(record) && ++history->candidates % 4 == 2;
}

/// The tracer's clock ticks at a rate of its own.
std::int64_t skew_ticks() {
  static const auto ticks = [] {
    const auto started = std::chrono::steady_clock::now();
    const std::int64_t first = honest_tracer->now();
    std::this_thread::sleep_for(skew / 10);
    const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - started;
    return static_cast<double>(honest_tracer->now() - first) * (skew / passed);
  }();
  return static_cast<std::int64_t>(ticks);
}

// Each of these is given one record, and leaves what is to be reported in its place.
void lose(Records& records) { records.clear(); }
void duplicate(Records& records) { records.push_back(records[0]); }
void cut_flow(Records& records) { records[0].has_flow = false; }
void zero_times(Records& records) { records[0].time = {}; }
void zero_duration(Records& records) { records[0].time.end = records[0].time.start; }
void move_to_stream_zero(Records& records) { records[0].row.tid = 0; }
void move_to_host_process(Records& records) { records[0].row.pid = getpid(); }
void blank_name(Records& records) { records[0].name = ""; }

void mistake_unit(Records& records) {
  Interval& time = records[0].time;
  time.end += 999 * (time.end - time.start);
}

template <int Direction>
void shift(Records& records) {
  records[0].time.start += Direction * skew_ticks();
  records[0].time.end += Direction * skew_ticks();
}

void add_left_overs(Records& records) {
  history->reported.push_back(records[0]);
  for (Record stale : std::exchange(history->left_over, {})) {
    stale.measured = records[0].measured;
    stale.tag = records[0].tag;
    records.push_back(stale);
  }
}

/// Gives some launches, and so their work, a field of the launch before.
template <auto Field>
void repeat_previous(Record& launch) {
  const Record previous = std::exchange(history->last_launch, launch);
  if (some<is_launch>(launch)) launch.*Field = previous.*Field;
}

void doom_some_replays(Record& launch) {
  if (some<is_graph_launch>(launch)) history->doomed_launches.insert(launch.correlation);
}

void crash() { (void)std::raise(SIGSEGV); }

void hang() {
  while (true) pause();
}

struct Fault {
  std::string_view name;
  Filter picks = nullptr;
  void (*tamper)(Records&) = nullptr;
  void (*at_launch)(Record&) = nullptr;
  void (*at_stop)() = nullptr;
};

constexpr auto faults = std::to_array<Fault>({
    {"graph-launch-no-flow", is_graph_launch, cut_flow},
    {"kernel-no-flow", is_kernel, cut_flow},
    {"lost-kernels", some<is_kernel>, lose},
    {"lost-replays", is_doomed, lose, doom_some_replays},
    {"lost-launches", some<is_launch>, lose},
    {"lost-copies", is_copy, lose},
    {"lost-annotations", nullptr, nullptr, [](Record& launch) { launch.annotation_id = 0; }},
    {"buffer-overflow", overflows, lose},
    {"no-device-events", is_anything, lose},
    {"duplicate-kernels", some<is_kernel>, duplicate},
    {"device-clock-early", is_work, shift<-1>},
    {"device-clock-late", is_work, shift<1>},
    {"call-clock-early", is_launch, shift<-1>},
    {"zero-timestamps", some<is_kernel>, zero_times},
    {"zero-durations", is_kernel, zero_duration},
    {"inflated-durations", is_kernel, mistake_unit},
    {.name = "reused-correlation", .at_launch = repeat_previous<&Record::correlation>},
    {.name = "stale-external-id", .at_launch = repeat_previous<&Record::operator_id>},
    {"wrong-stream", is_work, move_to_stream_zero},
    {"wrong-device", is_work, move_to_host_process},
    {"blank-names", some<is_kernel>, blank_name},
    {"leak-into-next", is_anything, add_left_overs},
    {"records-only-once", is_after_first_recording, lose},
    {.name = "crash-on-stop", .at_stop = crash},
    {.name = "hang-on-stop", .at_stop = hang},
});

struct Injection {
  const Fault* fault;
  History history;
};

/// Never destroyed: Kineto may stop as the process exits.
std::vector<Injection>& injections() {
  static auto* const all = new std::vector<Injection>;
  return *all;
}

const Fault& fault_named(const std::string& name) {
  const auto* const found = std::ranges::find(faults, name, &Fault::name);
  if (found != faults.end()) return *found;
  std::string names;
  for (const Fault& fault : faults) names.append(names.empty() ? "" : ", ").append(fault.name);
  throw std::invalid_argument("the soft device has no fault '" + name + "'; it has " + names);
}

Records tampered(const Record& honest) {
  const std::scoped_lock lock(process_mutex());
  Records records{honest};
  for (auto& [fault, its_history] : injections()) {
    history = &its_history;
    for (const Record& record : std::exchange(records, {})) {
      Records outcome{record};
      if (fault->picks != nullptr && fault->picks(record)) fault->tamper(outcome);
      records.insert(records.end(), outcome.begin(), outcome.end());
    }
  }
  return records;
}

class FaultyTracer final : public Tracer {
 public:
  std::int64_t now() override { return honest_tracer->now(); }
  void queue(const Record& work) override { honest_tracer->queue(work); }
  void withdraw(const Record& record) override { honest_tracer->withdraw(record); }
  void leave(const Record& call) override { honest_tracer->leave(call); }

  bool enter(Record& call) override {
    if (!honest_tracer->enter(call)) return false;
    call.issued_correlation = call.correlation;
    const std::scoped_lock lock(process_mutex());
    for (auto& [fault, its_history] : injections()) {
      history = &its_history;
      if (fault->at_launch != nullptr && is_launch(call)) fault->at_launch(call);
    }
    return true;
  }

  void journal(const Record& record) override {
    Record honest = record;
    honest.correlation = record.issued_correlation;
    honest_tracer->journal(honest);
  }

  void report(const Record& record) override {
    const Records records = tampered(record);
    if (records.empty()) honest_tracer->withdraw(record);
    for (const Record& each : records) honest_tracer->report(each);
  }
};

}  // namespace

Tracer& with_faults(Tracer& tracer, const std::string& names) {
  if (names.empty()) return tracer;
  std::istringstream list(names);
  for (std::string name; std::getline(list, name, ',');) {
    injections().push_back({.fault = &fault_named(name), .history = {}});
  }
  honest_tracer = &tracer;
  return *new FaultyTracer;
}

std::string injected_faults() {
  std::string names;
  for (const Injection& each : injections()) {
    names.append(names.empty() ? "" : ",").append(each.fault->name);
  }
  return names;
}

void recording_starts() {
  const std::scoped_lock lock(process_mutex());
  for (auto& [fault, past] : injections()) {
    past = {.recordings = past.recordings + 1, .left_over = std::move(past.reported)};
  }
}

void recording_stops() {
  for (const Injection& each : injections()) {
    if (each.fault->at_stop != nullptr) each.fault->at_stop();
  }
}

}  // namespace softdev
