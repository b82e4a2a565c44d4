// Does what CUPTI does as the application calls CUDA: it writes records, and calls the subscriber.

#include "tracing/tracer.hpp"

#include <mutex>
#include <set>
#include <utility>

#include "tracers/cupti/activities.hpp"
#include "tracers/cupti/devices.hpp"
#include "tracers/cupti/entries.hpp"
#include "tracers/cupti/functions.hpp"
#include "tracers/cupti/state.hpp"
#include "tracers/entry.hpp"
#include "tracers/journal.hpp"
#include "tracing/process_mutex.hpp"

namespace softdev {
namespace {

// Kineto pushes operators as the one kind, and annotations as the other.
constexpr auto operator_kind = CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0;
constexpr auto annotation_kind = CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM1;

/// Whether the call that this thread is in has yet to write its external ids.
thread_local bool owes_external_ids = false;

/// What counts is what was enabled as the call began.
bool wants(const Record& record, CUpti_ActivityKind kind) { return (record.tag & only(kind)) != 0; }

std::uint64_t innermost(CUpti_ExternalCorrelationKind kind) {
  return external_ids(kind).empty() ? 0 : external_ids(kind).back();
}

/// The subscriber may call any function of CUPTI, so no lock is held for it.
void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  std::unique_lock lock(process_mutex());
  Subscriber& subscriber = cupti().subscriber;
  if (subscriber.callback == nullptr || !subscriber.wanted.is_on(domain, id)) return;
  const auto [callback, user_data] = std::pair(subscriber.callback, subscriber.user_data);
  lock.unlock();
  callback(user_data, domain, id, data);
}

void notify(const Function& function, CUpti_ApiCallbackSite site, const Record& call) {
  thread_local std::uint64_t shared_by_entry_and_exit = 0;
  const CUpti_CallbackData data{.callbackSite = site,
                                .functionName = function.name,
                                .symbolName = call.name,
                                .contextUid = context_id(call.device),
                                .correlationData = &shared_by_entry_and_exit,
                                .correlationId = static_cast<std::uint32_t>(call.correlation)};
  notify(function.domain, function.id, &data);
}

class CuptiTracer final : public Tracer {
 public:
  std::int64_t now() override { return cupti().now(); }

  bool enter(Record& call) override {
    create_context(call.device);
    if (const auto query = query_before(call.api)) make_query(*query, {});
    const bool is_traced = begin(function_of(call.api), call);
    if (launches_kernel(call.api)) load_kernel(call);
    return is_traced;
  }

  void queue(const Record& work) override {
    const std::scoped_lock lock(process_mutex());
    write_external_ids(work);
    if (!wants(work, enabling_kind(work))) return;
    Activity incomplete = work_activity(work);
    make_room(incomplete.size(), work);
    cupti().buffers.reserve(work.serial, std::move(incomplete));
  }

  void report(const Record& record) override {
    if (record.kind == RecordKind::call) {
      write_call(function_of(record.api), record);
    } else if (wants(record, enabling_kind(record))) {
      complete(record);
    }
  }

  void journal(const Record& record) override {
    if (record.kind != RecordKind::call) return journal_work(record);
    journal_call(function_of(record.api), record);
  }

  void withdraw(const Record& record) override {
    const std::scoped_lock lock(process_mutex());
    cupti().buffers.complete(record.serial, {});
  }

  void leave(const Record& call) override {
    notify(function_of(call.api), CUPTI_API_EXIT, call);
    const Record wait{.api = Api::stream_synchronize, .device = call.device, .stream = call.stream};
    if (const auto query = query_after(call.api)) {
      make_query(*query, call.api == Api::memcpy ? wait : Record());
    }
  }

 private:
  void create_context(int device) {
    if (has_context_.at(device).exchange(true)) return;
    const CUpti_ResourceData data{};
    notify(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &data);
  }

  bool begin(const Function& function, Record& call) {
    {
      const std::scoped_lock lock(process_mutex());
      call.tag = cupti().enabled;
      if (cupti().recorded_calls.is_on(function.domain, function.id)) {
        call.tag |= only(function.activity_kind());
      }
      if (call.tag != 0) {
        call.correlation = ++last_correlation_;
        call.operator_id = innermost(operator_kind);
        call.annotation_id = innermost(annotation_kind);
        make_room(sizeof(CUpti_ActivityAPI), call);
      }
    }
    notify(function, CUPTI_API_ENTER, call);
    owes_external_ids = true;
    return call.tag != 0;
  }

  /// A whole call that does nothing.
  void make_query(const Function& function, Record call) {
    const bool is_traced = begin(function, call);
    call.time = {now_at(call.wall.start), now_at(call.wall.end)};
    if (is_traced) write_call(function, call);
    if (!is_noise(function)) journal_call(function, call);
    notify(function, CUPTI_API_EXIT, call);
  }

  /// CUDA loads a kernel on its first launch.
  void load_kernel(const Record& call) {
    const std::scoped_lock lock(process_mutex());
    if (!loaded_kernels_.insert(call.name).second) return;
    const Interval time = time_overhead("kernel-load", [] {});
    if (wants(call, CUPTI_ACTIVITY_KIND_OVERHEAD)) {
      write(overhead_activity(CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING, time), call);
    }
  }

  /// Also puts it in the journal.
  Interval time_overhead(std::string_view type, auto action) {
    Record overhead;
    overhead.time.start = now_at(overhead.wall.start);
    action();
    overhead.time.end = now_at(overhead.wall.end);
    Entry(type, {}, overhead).write();
    return overhead.time;
  }

  void write_call(const Function& function, const Record& call) {
    const std::scoped_lock lock(process_mutex());
    const auto sync = sync_activity(call);
    const bool has_sync = sync && wants(call, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION);
    const bool has_call = wants(call, function.activity_kind());
    if (has_sync || has_call) write_external_ids(call);
    if (has_sync) write(*sync, call);
    if (has_call) write(call_activity(function, call), call);
  }

  void complete(Record work) {
    const std::scoped_lock lock(process_mutex());
    if (work.kind == RecordKind::marker && !cupti().events_have_times) work.time = {};
    Activity activity = work_activity(work);
    if (!cupti().buffers.complete(work.serial, activity)) write(std::move(activity), work);
  }

  // The rest need the process mutex.

  void write_external_ids(const Record& record) {
    if (!std::exchange(owes_external_ids, false)) return;
    if (!wants(record, CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION)) return;
    for (const auto& [kind, id] : {std::pair(operator_kind, record.operator_id),
                                   std::pair(annotation_kind, record.annotation_id)}) {
      if (id != 0) write(external_id_activity(kind, id, record.correlation), record);
    }
  }

  void write(Activity activity, const Record& cause) {
    make_room(activity.size(), cause);
    cupti().buffers.add(std::move(activity));
  }

  void make_room(std::size_t bytes, const Record& cause) {
    Buffers& buffers = cupti().buffers;
    if (buffers.has_room(bytes)) return;
    const Interval time = time_overhead("buffer-request", [&] { buffers.request(); });
    Activity overhead = overhead_activity(CUPTI_ACTIVITY_OVERHEAD_ACTIVITY_BUFFER_REQUEST, time);
    if (wants(cause, CUPTI_ACTIVITY_KIND_OVERHEAD) && buffers.has_room(overhead.size() + bytes)) {
      buffers.add(std::move(overhead));
    }
  }

  std::array<std::atomic<bool>, device_count> has_context_{};
  std::set<const char*> loaded_kernels_;
  int last_correlation_ = 0;
};

}  // namespace

Tracer& create_tracer(const Runtime& runtime) {
  cupti().runtime = runtime;
  return *new CuptiTracer;
}

}  // namespace softdev
