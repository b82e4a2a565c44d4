#include "tracer/call.hpp"

#include <atomic>
#include <chrono>
#include <ctime>

#include <ThreadUtil.h>

namespace softdev {
namespace {

/// Far above the ids of operators: `events()` looks both kinds up in one table, and would credit a
/// call with the kernels of the operator that has its number.
std::atomic<int> last_correlation = 100'000'000;

std::int64_t thread_cpu_ns() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec)).count();
}

RecordKind record_kind(WorkKind kind) {
  switch (kind) {
    case WorkKind::copy: return RecordKind::copy;
    case WorkKind::memset: return RecordKind::memset;
    case WorkKind::kernel: break;
  }
  return RecordKind::kernel;
}

/// The call's record, moved to its stream's row.
Record on_device(Record call, RecordKind kind, const char* name) {
  call.kind = kind;
  call.name = name;
  call.pid = 0;
  call.tid = call.stream;
  return call;
}

}  // namespace

void Launch::run(const Work& work, GraphNode place) const {
  if (!recording_) {
    work.body();
    return;
  }
  Record record = on_device(call_, record_kind(work.kind), work.name);
  record.bytes = work.bytes;
  record.flops = work.flops;
  record.place = place;

  const std::int64_t cpu_ns_before = thread_cpu_ns();
  record.start = clock_ticks();
  work.body();
  record.end = clock_ticks();
  record.cpu_ns = thread_cpu_ns() - cpu_ns_before;
  recording_->add(record);
}

Call::Call(const char* name, int stream) {
  if (!recording_) return;
  record_.name = name;
  record_.pid = libkineto::processId();
  record_.tid = libkineto::systemThreadId();
  record_.stream = stream;
  record_.correlation = ++last_correlation;
  record_.operator_id = recording_->innermost(Scope::op);
  record_.annotation_id = recording_->innermost(Scope::annotation);
  record_.start = clock_ticks();
}

Call::~Call() {
  if (!recording_ || std::uncaught_exceptions() > exceptions_at_start_) return;
  record_.end = clock_ticks();
  recording_->add(record_);
  if (wait_name_ != nullptr) recording_->add(on_device(record_, RecordKind::wait, wait_name_));
}

Launch Call::launch() {
  record_.has_flow = true;
  return {recording_, record_};
}

void Call::waits_for(const char* wait_name, const WaitSource& source) {
  wait_name_ = wait_name;
  record_.source = source;
}

}  // namespace softdev
