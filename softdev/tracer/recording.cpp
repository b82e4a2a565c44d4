#include "tracer/recording.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <unordered_set>
#include <utility>

#include <c10/util/ApproximateClock.h>

#include "runtime/process_mutex.hpp"

namespace libkineto {
// PyTorch leaves here the calibration that it converted its own events with, for CUPTI's records to
// share. Kineto exports the function, but installs no header that declares it.
std::function<c10::time_t(c10::approx_time_t)>& get_time_converter();
}  // namespace libkineto

namespace softdev {
namespace {

/// Under the process mutex. Never destroyed: Kineto closes its last session as the process exits.
std::shared_ptr<Recording>& open_recording() {
  static auto* const recording = new std::shared_ptr<Recording>;
  return *recording;
}

/// A wait may name only an event record that the trace holds.
void forget_unseen_sources(Records& records) {
  std::unordered_set<int> seen;
  for (Record& record : records) {
    if (record.kind == RecordKind::call) seen.insert(record.correlation);
    if (record.kind == RecordKind::wait && !seen.contains(record.source.correlation)) {
      record.source = {.event = record.source.event};
    }
  }
}

}  // namespace

std::int64_t clock_ticks() { return static_cast<std::int64_t>(c10::getApproximateTime()); }

std::shared_ptr<Recording> Recording::current() {
  const std::scoped_lock lock(process_mutex());
  const auto& recording = open_recording();
  return recording && !recording->paused_ ? recording : nullptr;
}

std::shared_ptr<Recording> Recording::open() {
  static int last_serial = 0;
  const std::scoped_lock lock(process_mutex());
  open_recording() = std::make_shared<Recording>();
  open_recording()->serial_ = ++last_serial;
  return open_recording();
}

void Recording::close() {
  const std::scoped_lock lock(process_mutex());
  if (open_recording().get() == this) open_recording().reset();
}

std::vector<int>& Recording::open_scopes(Scope scope) const {
  thread_local int serial = 0;
  thread_local std::array<std::vector<int>, 2> stacks;
  // Scopes that were open when an earlier recording stopped are never left.
  if (std::exchange(serial, serial_) != serial_) stacks = {};
  return stacks.at(static_cast<std::size_t>(scope));
}

void Recording::enter(Scope scope, int id) const { open_scopes(scope).push_back(id); }

void Recording::leave(Scope scope) const {
  if (auto& stack = open_scopes(scope); !stack.empty()) stack.pop_back();
}

int Recording::innermost(Scope scope) const {
  const auto& stack = open_scopes(scope);
  return stack.empty() ? 0 : stack.back();
}

void Recording::add(const Record& record) {
  const std::scoped_lock lock(process_mutex());
  records_.push_back(record);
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
  const auto& to_nanoseconds = libkineto::get_time_converter();
  for (Record& record : records) {
    record.start = to_nanoseconds(record.start);
    record.end = to_nanoseconds(record.end);
  }
  std::erase_if(records, [&](const Record& record) {
    return record.start < window_start || record.end > window_end;
  });
  std::ranges::sort(records, {}, &Record::start);
  forget_unseen_sources(records);
  return records;
}

}  // namespace softdev
