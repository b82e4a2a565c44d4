#include "tracers/plugin/recording.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <unordered_set>
#include <utility>

#include <ThreadUtil.h>
#include <c10/util/ApproximateClock.h>

#include "tracers/entry.hpp"
#include "tracers/plugin/entries.hpp"
#include "tracing/process_mutex.hpp"

namespace libkineto {
// PyTorch leaves here the calibration that it converted its own events with, for CUPTI's records to
// share. Kineto exports the function, but installs no header that declares it.
std::function<c10::time_t(c10::approx_time_t)>& get_time_converter();
}  // namespace libkineto

namespace softdev {
namespace {

/// Far above the ids of operators: `events()` looks both kinds up in one table, and would credit a
/// call with the kernels of the operator that has its number.
std::atomic<int> last_correlation = 100'000'000;

/// Under the process mutex. Never destroyed: Kineto closes its last session as the process exits.
std::shared_ptr<Recording>& latest_recording() {
  static auto* const recording = new std::shared_ptr<Recording>;
  return *recording;
}

/// A wait may name only an event record that the trace holds.
void forget_unseen_sources(Records& records) {
  std::unordered_set<int> seen;
  for (Record& record : records) {
    if (record.kind == RecordKind::call) seen.insert(record.correlation);
    if (!seen.contains(record.source.correlation)) record.source = {.event = record.source.event};
  }
}

Interval in_nanoseconds(Interval ticks) {
  const auto& convert = libkineto::get_time_converter();
  return {convert(ticks.start), convert(ticks.end)};
}

/// PyTorch converts no time from before it started to record, which is where a fault may put one.
Interval time_in_nanoseconds(const Record& record) {
  if (record.time.end == 0) return {};  // No time stays no time.
  constexpr std::int64_t many_ticks = 1'000'000'000;
  const Interval ticks = record.measured;
  const Interval sample = in_nanoseconds({ticks.start, ticks.start + many_ticks});
  const double tick = static_cast<double>(sample.end - sample.start) / many_ticks;
  const auto error = [&](std::int64_t by) { return std::llround(tick * static_cast<double>(by)); };
  const Interval measured = in_nanoseconds(ticks);
  return {measured.start + error(record.time.start - ticks.start),
          measured.end + error(record.time.end - ticks.end)};
}

class RecordingTracer final : public Tracer {
 public:
  /// The clock that PyTorch times its operators with. On any other, a call could seem to fall
  /// outside the operator that made it.
  std::int64_t now() override { return static_cast<std::int64_t>(c10::getApproximateTime()); }

  bool enter(Record& call) override {
    const auto recording = Recording::latest();
    return recording && recording->admit(call);
  }

  void report(const Record& record) override {
    if (record.kind != RecordKind::marker) Recording::latest()->add(record);
  }

  void journal(const Record& record) override { journal_record(record); }
};

}  // namespace

Tracer& create_tracer(const Runtime& /*runtime*/) { return *new RecordingTracer; }

std::shared_ptr<Recording> Recording::open() {
  static std::uint64_t last_serial = 0;
  const std::scoped_lock lock(process_mutex());
  latest_recording() = std::make_shared<Recording>();
  latest_recording()->serial_ = ++last_serial;
  return latest_recording();
}

std::shared_ptr<Recording> Recording::latest() {
  const std::scoped_lock lock(process_mutex());
  return latest_recording();
}

std::vector<std::uint64_t>& Recording::open_scopes(Scope scope) const {
  thread_local std::uint64_t serial = 0;
  thread_local std::array<std::vector<std::uint64_t>, 2> stacks;
  // Scopes that were open when an earlier recording stopped are never left.
  if (std::exchange(serial, serial_) != serial_) stacks = {};
  return stacks.at(static_cast<std::size_t>(scope));
}

void Recording::enter(Scope scope, std::uint64_t id) const { open_scopes(scope).push_back(id); }

void Recording::leave(Scope scope) const {
  if (auto& stack = open_scopes(scope); !stack.empty()) stack.pop_back();
}

std::uint64_t Recording::innermost(Scope scope) const {
  const auto& stack = open_scopes(scope);
  return stack.empty() ? 0 : stack.back();
}

bool Recording::admit(Record& call) const {
  if (paused_ || closed_) return false;
  call.correlation = ++last_correlation;
  call.operator_id = innermost(Scope::op);
  call.annotation_id = innermost(Scope::annotation);
  call.tag = serial_;
  call.row = {.pid = libkineto::processId(), .tid = libkineto::systemThreadId()};
  return true;
}

void Recording::add(const Record& record) {
  const std::scoped_lock lock(process_mutex());
  if (record.tag == serial_) records_.push_back(record);
}

void Recording::clear() {
  const std::scoped_lock lock(process_mutex());
  records_.clear();
}

Records Recording::finish(std::int64_t window_start, std::int64_t window_end) {
  Records records;
  {
    const std::scoped_lock lock(process_mutex());
    records.swap(records_);
  }
  std::erase_if(records, [&](const Record& record) {
    const Interval measured = in_nanoseconds(record.measured);
    return measured.start < window_start || measured.end > window_end;
  });
  for (Record& record : records) record.time = time_in_nanoseconds(record);
  std::ranges::sort(records, {}, [](const Record& record) { return record.time.start; });
  forget_unseen_sources(records);
  return records;
}

}  // namespace softdev
