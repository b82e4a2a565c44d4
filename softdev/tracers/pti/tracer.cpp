// Stands in for PTI. A call's records are written as it returns, and those of work only once some
// later call waits: a flush does not look for work that has finished.

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <unistd.h>

#include "tracers/entry.hpp"
#include "tracers/journal.hpp"
#include "tracers/pti/buffers.hpp"
#include "tracers/pti/calls.hpp"
#include "tracers/pti/metrics.hpp"
#include "tracers/pti/views.hpp"
#include "tracers/pti/work.hpp"

namespace softdev::xpu {
namespace {

// PTI adds a call of its own to time work. What that costs is made up, as is a wait's event.
constexpr std::int64_t overhead_span = 200;
constexpr std::int64_t overhead_cost = 50;
constexpr std::uintptr_t awaited_event = 2000;
constexpr std::uint32_t awaited_event_count = 1;

/// Makes the records of one call, on the thread that made it.
class CallRecords {
 public:
  CallRecords(const Record& call, const Route& route) : call_(call), route_(route) {}

  /// The driver's call lies within the runtime's, and returns first.
  void insert() const {
    if (route_.is_core) insert_overhead();
    if (synchronizes()) insert_synchronization();
    insert_call(PTI_VIEW_DRIVER_API, PTI_API_GROUP_LEVELZERO, route_.driver, inner_);
    if (route_.is_core || !wants_only_core_calls()) {
      insert_call(PTI_VIEW_RUNTIME_API, PTI_API_GROUP_SYCL, route_.runtime, call_.time);
    }
  }

  void journal() const {
    Entry(route_.is_core ? "core-call" : "call", route_.runtime.name,
          timed_exactly(call_, call_.time))
        .write();
    Entry("driver-call", route_.driver.name, timed_exactly(call_, inner_)).write();
    if (route_.is_core) {
      Entry("overhead", {}, timed_exactly({}, overhead_))
          .set("cost", overhead_cost)
          .set("percent", 100 * overhead_cost / overhead_span)
          .write();
    }
    if (!synchronizes()) return;
    const std::uint64_t queue = queue_id_of(call_.device, 0);
    Entry("sync", route_.driver.name, timed_exactly(call_, inner_))
        .set("awaited", call_.api == Api::device_synchronize ? "device" : "event")
        .set("context", handle_text(context_of(call_.device)))
        .set("queue_handle", handle_text(queue))
        .set("event_handle", handle_text(awaited_event))
        .set("events", awaited_event_count)
        .write();
  }

 private:
  bool synchronizes() const { return route_.waits && call_.api != Api::event_query; }

  void insert_call(pti_view_kind view, pti_api_group_id group, Function function,
                   Interval time) const {
    if (!is_enabled(view)) return;
    insert_external_ids();
    auto record = api_record<pti_view_record_api>(group, function, time);
    record._process_id = static_cast<std::uint32_t>(getpid());
    insert(record, view);
  }

  /// They come before each call's record, and never beside its work.
  void insert_external_ids() const {
    for (int number = 0; number < external_kind_count; ++number) {
      pti_view_record_external_correlation record{};
      record._correlation_id = static_cast<std::uint32_t>(call_.correlation);
      record._external_kind = static_cast<pti_view_external_kind>(number);
      record._external_id = record._external_kind == operator_ids ? call_.operator_id
                            : record._external_kind == annotation_ids
                                ? call_.annotation_id
                                : innermost_id(record._external_kind);
      if (record._external_id != 0) insert(record, PTI_VIEW_EXTERNAL_CORRELATION);
    }
  }

  void insert_synchronization() const {
    auto record =
        api_record<pti_view_record_synchronization>(PTI_API_GROUP_LEVELZERO, route_.driver, inner_);
    record._context_handle =
        make_handle<decltype(record._context_handle)>(context_of(call_.device));
    record._queue_handle =
        make_handle<decltype(record._queue_handle)>(queue_id_of(call_.device, 0));
    record._event_handle = make_handle<decltype(record._event_handle)>(awaited_event);
    record._number_wait_events = awaited_event_count;
    record._synch_type = call_.api == Api::device_synchronize
                             ? PTI_VIEW_SYNCHRONIZATION_TYPE_HOST_DEVICE
                             : PTI_VIEW_SYNCHRONIZATION_TYPE_HOST_EVENT;
    insert(record, PTI_VIEW_DEVICE_SYNCHRONIZATION);
  }

  void insert_overhead() const {
    pti_view_record_overhead record{};
    record._overhead_kind = PTI_VIEW_OVERHEAD_KIND_TIME;
    record._overhead_start_timestamp_ns = static_cast<std::uint64_t>(overhead_.start);
    record._overhead_end_timestamp_ns = static_cast<std::uint64_t>(overhead_.end);
    record._overhead_duration_ns = overhead_cost;
    record._overhead_thread_id = thread_;
    record._overhead_count = 1;
    insert(record, PTI_VIEW_COLLECTION_OVERHEAD);
  }

  template <typename View>
  View api_record(pti_api_group_id group, Function function, Interval time) const {
    View record{};
    record._api_group = group;
    record._api_id = function.id;
    record._start_timestamp = static_cast<std::uint64_t>(time.start);
    record._end_timestamp = static_cast<std::uint64_t>(time.end);
    record._thread_id = thread_;
    record._correlation_id = static_cast<std::uint32_t>(call_.correlation);
    return record;
  }

  void insert(auto& record, pti_view_kind view) const {
    record._view_kind._view_kind = view;
    if (is_enabled(view)) buffers().insert(record, thread_);
  }

  Record call_;
  Route route_;
  Interval inner_{call_.time.start + 1, call_.time.end - 1};
  Interval overhead_{inner_.start, inner_.start + overhead_span};
  std::uint32_t thread_ = static_cast<std::uint32_t>(call_.tag);
};

/// When this thread's open call queued its work, if it has.
thread_local std::optional<std::int64_t> queued_at;

std::vector<CallRecords> records_of(Record call) {
  if (starts_work(call.api) && !queued_at) return {{call, captured_route_of(call.api)}};
  if (call.api != Api::memcpy) return {{call, route_of(call.api)}};

  // SYCL has no blocking copy: PyTorch starts one, and waits for its event.
  Record wait = call;
  wait.api = Api::event_synchronize;
  ++wait.correlation;
  wait.time.start = call.time.end = call.time.start + (*queued_at - call.measured.start);
  return {{call, route_of(call.api)}, {wait, route_of(wait.api)}};
}

class Pti final : public Tracer {
 public:
  std::int64_t now() override {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }

  bool enter(Record& call) override {
    driver_has_metrics();  // The first call starts the driver.
    queued_at.reset();
    if (!is_any_view_enabled()) return false;
    // A blocking copy takes the next id too, for its wait.
    call.correlation = 1 + last_correlation_.fetch_add(call.api == Api::memcpy ? 2 : 1);
    call.operator_id = innermost_id(operator_ids);
    call.annotation_id = innermost_id(annotation_ids);
    call.tag = static_cast<std::uint64_t>(gettid());
    return true;
  }

  void queue(const Record& /*work*/) override { queued_at = now(); }

  void report(const Record& record) override {
    if (record.kind == RecordKind::call) {
      for (const CallRecords& each : records_of(record)) each.insert();
    }
    if (!record.is_work()) return;
    const std::scoped_lock lock(mutex_);
    finished_.push_back(record);
  }

  void journal(const Record& record) override {
    if (record.is_work()) journal_work(record);
    if (record.kind != RecordKind::call) return;
    for (const CallRecords& each : records_of(record)) each.journal();
  }

  void leave(const Record& call) override {
    if ((route_of(call.api).waits || call.api == Api::memcpy) && is_any_view_enabled()) collect();
  }

 private:
  void collect() {
    const std::scoped_lock lock(mutex_);
    for (const Record& work : std::exchange(finished_, {})) {
      insert_work(work, static_cast<std::uint32_t>(work.tag));
      if (work.kind == RecordKind::kernel) measure(work);
    }
  }

  std::atomic<int> last_correlation_ = 0;
  std::mutex mutex_;
  Records finished_;
};

}  // namespace
}  // namespace softdev::xpu

softdev::Tracer& softdev::create_tracer(const Runtime& /*runtime*/) { return *new xpu::Pti; }
