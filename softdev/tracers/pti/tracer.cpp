// Stands in for PTI. A call's records are written as it returns, and those of work only once some
// later call waits: a flush does not look for work that has finished.

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <utility>

#include <unistd.h>

#include "tracers/entry.hpp"
#include "tracers/pti/buffers.hpp"
#include "tracers/pti/calls.hpp"
#include "tracers/pti/metrics.hpp"
#include "tracers/pti/views.hpp"
#include "tracers/pti/work.hpp"

namespace softdev::xpu {
namespace {

/// Makes the records of one call, on the thread that made it.
class CallRecords {
 public:
  CallRecords(const Record& call, const Route& route) : call_(call), route_(route) {}

  /// The driver's call lies within the runtime's, and returns first.
  void insert() const {
    const Interval inner{call_.time.start + 1, call_.time.end - 1};
    if (route_.is_core) insert_overhead(inner.start);
    if (route_.waits) insert_synchronization(inner);
    insert_call(PTI_VIEW_DRIVER_API, PTI_API_GROUP_LEVELZERO, route_.driver, inner);
    if (route_.is_core || !wants_only_core_calls()) {
      insert_call(PTI_VIEW_RUNTIME_API, PTI_API_GROUP_SYCL, route_.runtime, call_.time);
    }
  }

 private:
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

  void insert_synchronization(Interval time) const {
    if (call_.api == Api::event_query) return;
    auto record =
        api_record<pti_view_record_synchronization>(PTI_API_GROUP_LEVELZERO, route_.driver, time);
    record._synch_type = call_.api == Api::device_synchronize
                             ? PTI_VIEW_SYNCHRONIZATION_TYPE_HOST_DEVICE
                             : PTI_VIEW_SYNCHRONIZATION_TYPE_HOST_EVENT;
    insert(record, PTI_VIEW_DEVICE_SYNCHRONIZATION);
  }

  /// PTI adds a call of its own to time the work. Here that takes no time.
  void insert_overhead(std::int64_t time) const {
    pti_view_record_overhead record{};
    record._overhead_kind = PTI_VIEW_OVERHEAD_KIND_TIME;
    record._overhead_start_timestamp_ns = record._overhead_end_timestamp_ns =
        static_cast<std::uint64_t>(time);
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

  const Record& call_;
  Route route_;
  std::uint32_t thread_ = static_cast<std::uint32_t>(call_.tag);
};

/// When this thread's open call queued its work, if it has.
thread_local std::optional<std::int64_t> queued_at;

class Pti final : public Tracer {
 public:
  std::int64_t now() override {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }

  bool enter(Record& call) override {
    driver_has_metrics();  // The first call starts the driver.
    if (!is_any_view_enabled()) return false;
    queued_at.reset();
    call.correlation = ++last_correlation_;
    call.operator_id = innermost_id(operator_ids);
    call.annotation_id = innermost_id(annotation_ids);
    call.tag = static_cast<std::uint64_t>(gettid());
    return true;
  }

  void queue(const Record& /*work*/) override { queued_at = now(); }

  void report(const Record& record) override {
    if (record.kind == RecordKind::call) report_call(record);
    if (!record.is_work()) return;
    const std::scoped_lock lock(mutex_);
    finished_.push_back(record);
  }

  void leave(const Record& call) override {
    if ((route_of(call.api).waits || call.api == Api::memcpy) && is_any_view_enabled()) collect();
  }

 private:
  void report_call(Record call) {
    if (starts_work(call.api) && !queued_at) {
      return CallRecords(call, captured_route_of(call.api)).insert();
    }
    if (call.api != Api::memcpy) return CallRecords(call, route_of(call.api)).insert();

    // SYCL has no blocking copy: PyTorch starts one, and waits for its event.
    Record wait = call;
    wait.api = Api::event_synchronize;
    wait.correlation = ++last_correlation_;
    wait.time.start = call.time.end = call.time.start + (*queued_at - call.measured.start);
    CallRecords(call, route_of(call.api)).insert();
    CallRecords(wait, route_of(wait.api)).insert();
  }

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
