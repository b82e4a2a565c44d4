#include "runtime/call.hpp"

#include <atomic>
#include <chrono>
#include <ctime>

#include <c10/util/ScopeExit.h>

namespace softdev {
namespace {

Tracer* attached = nullptr;
std::atomic<std::uint64_t> last_serial = 0;

std::int64_t thread_cpu_ns() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec)).count();
}

RecordKind record_kind(const Work& work) {
  if (launches_kernel(work.api)) return RecordKind::kernel;
  return work.api == Api::memset_async ? RecordKind::memset : RecordKind::copy;
}

void end_and_report(Record& record) {
  record.time.end = attached->now();
  record.measured = record.time;
  attached->report(record);
}

}  // namespace

void attach_tracer(Tracer& tracer) { attached = &tracer; }

Launch::Launch(const Record& work) : work_(work) { attached->queue(work); }

void Launch::run(const std::function<void()>& body) const {
  if (!work_) {
    body();
    return;
  }
  Record record = *work_;
  const std::int64_t cpu_ns_before = thread_cpu_ns();
  // A kernel that throws has still run.
  const auto report = c10::make_scope_exit([&] {
    record.cpu_ns = thread_cpu_ns() - cpu_ns_before;
    end_and_report(record);
  });
  record.time.start = attached->now();
  body();
}

Call::Call(const Record& call) : record_(call) {
  record_.serial = ++last_serial;
  record_.has_flow = starts_work(record_.api);
  is_traced_ = attached->enter(record_);
  if (record_.api == Api::event_record) record_.source.correlation = record_.correlation;
  if (is_traced_) record_.time.start = attached->now();
}

Call::~Call() {
  if (is_traced_ && std::uncaught_exceptions() > exceptions_at_start_) {
    attached->withdraw(record_);
  } else if (is_traced_) {
    end_and_report(record_);
  }
  attached->leave(record_);
}

Launch Call::launch(const Work& work, GraphNode place) const {
  if (!is_traced_) return {};
  Record record = on_device(record_kind(work));
  record.name = work.name;
  record.bytes = work.bytes;
  record.flops = work.flops;
  record.from = work.from;
  record.to = work.to;
  record.place = place;
  return Launch(record);
}

Launch Call::marker() const {
  return is_traced_ ? Launch(on_device(RecordKind::marker)) : Launch();
}

Record Call::on_device(RecordKind kind) const {
  Record record = record_;
  record.kind = kind;
  record.serial = ++last_serial;
  record.time = {};
  record.row = {.pid = record.device, .tid = record.stream};
  return record;
}

}  // namespace softdev
