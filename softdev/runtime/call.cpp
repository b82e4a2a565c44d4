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

void end_and_report(Record& record, bool is_traced) {
  record.time.end = attached->now_at(record.wall.end);
  record.measured = record.time;
  if (is_traced) attached->report(record);
  attached->journal(record);
}

}  // namespace

void attach_tracer(Tracer& tracer) { attached = &tracer; }

Launch::Launch(const Record& work, bool is_traced) : work_(work), is_traced_(is_traced) {
  if (is_traced) attached->queue(work);
}

void Launch::run(const std::function<void()>& body) const {
  Record record = work_;
  const std::int64_t cpu_ns_before = thread_cpu_ns();
  // A kernel that throws has still run.
  const auto report = c10::make_scope_exit([&] {
    record.cpu_ns = thread_cpu_ns() - cpu_ns_before;
    end_and_report(record, is_traced_);
  });
  record.time.start = attached->now_at(record.wall.start);
  body();
}

Call::Call(const Record& call) : record_(call) {
  record_.serial = ++last_serial;
  record_.has_flow = starts_work(record_.api);
  record_.wall.called = wall_clock();
  is_traced_ = attached->enter(record_);
  if (record_.api == Api::event_record) record_.source.correlation = record_.correlation;
  record_.time.start = attached->now_at(record_.wall.start);
}

Call::~Call() {
  if (std::uncaught_exceptions() == exceptions_at_start_) {
    end_and_report(record_, is_traced_);
  } else if (is_traced_) {
    attached->withdraw(record_);
  }
  attached->leave(record_);
}

Launch Call::launch(const Work& work, GraphNode place) const {
  Record record = on_device(record_kind(work));
  record.name = work.name;
  record.bytes = work.bytes;
  record.flops = work.flops;
  record.from = work.from;
  record.to = work.to;
  record.place = place;
  return {record, is_traced_};
}

Launch Call::marker() const { return {on_device(RecordKind::marker), is_traced_}; }

Record Call::on_device(RecordKind kind) const {
  Record record = record_;
  record.kind = kind;
  record.serial = ++last_serial;
  record.time = {};
  record.row = {.pid = record.device, .tid = record.stream};
  return record;
}

}  // namespace softdev
