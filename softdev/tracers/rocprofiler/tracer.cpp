// Stands in for rocprofiler-sdk: calls reach the tool through callbacks, and work through buffers.

#include <array>
#include <atomic>
#include <bit>
#include <ctime>
#include <map>
#include <mutex>

#include <unistd.h>

#include "tracers/entry.hpp"
#include "tracers/rocprofiler/calls.hpp"
#include "tracers/rocprofiler/contexts.hpp"
#include "tracers/rocprofiler/entries.hpp"
#include "tracers/rocprofiler/work.hpp"

namespace softdev::rocm {
namespace {

/// Kept in a record's tag. A context gets the work of the calls that began while it was active,
/// even if it has stopped since.
struct Origin {
  std::uint32_t thread;
  std::uint32_t contexts;  ///< One bit each.

  static Origin of(const Record& record) { return std::bit_cast<Origin>(record.tag); }
  static std::uint32_t bit_of(const Context& context) { return 1U << (context.id.handle - 1); }
  bool includes(const Context& context) const { return (contexts & bit_of(context)) != 0; }
};

void announce_call(const Record& call, rocprofiler_callback_phase_t phase) {
  // What a tool stores as a call begins is given back as it ends.
  thread_local std::array<rocprofiler_user_data_t, most_contexts> user_data;
  if (phase == ROCPROFILER_CALLBACK_PHASE_ENTER) user_data = {};
  const Origin origin = Origin::of(call);
  auto payload = payload_of(call);
  for (const Context& context : contexts()) {
    if (!origin.includes(context)) continue;
    context.call_back({.thread_id = origin.thread,
                       .correlation_id = {.internal = static_cast<std::uint64_t>(call.correlation)},
                       .kind = ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API,
                       .operation = operation_of(call.api),
                       .phase = phase,
                       .payload = &payload},
                      user_data.at(context.id.handle - 1));
  }
}

void store_work(const Record& work) {
  const Origin origin = Origin::of(work);
  const Buffer::Entry entry = entry_of(work, origin.thread);
  const auto kind = std::visit([](const auto& record) { return record.kind; }, entry);
  const auto operation =
      std::visit([](const auto& record) -> Operation { return record.operation; }, entry);
  for (const Context& context : contexts()) {
    const auto found = context.buffers.find(kind);
    if (origin.includes(context) && found != context.buffers.end() &&
        found->second.operations.include(operation)) {
      found->second.buffer->add(entry);
    }
  }
}

class Rocprofiler final : public Tracer {
 public:
  /// HSA's clock, which unlike the monotonic one goes on while the machine is suspended.
  std::int64_t now() override {
    timespec time{};
    clock_gettime(CLOCK_BOOTTIME, &time);
    return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
  }

  bool enter(Record& call) override {
    start_hip();
    if (launches_kernel(call.api)) load_kernel(call.name);
    std::uint32_t active = 0;
    for (const Context& context : contexts()) {
      if (context.active && context.traces()) active |= Origin::bit_of(context);
    }
    if (active == 0) return false;
    if (starts_work(call.api)) query_device();

    call.tag = std::bit_cast<std::uint64_t>(Origin{static_cast<std::uint32_t>(gettid()), active});
    call.correlation = ++last_correlation_;
    {
      const std::scoped_lock lock(mutex_);
      early_work_.try_emplace(call.correlation);
    }
    announce_call(call, ROCPROFILER_CALLBACK_PHASE_ENTER);
    return true;
  }

  void report(const Record& record) override {
    if (record.kind == RecordKind::call) announce_call(record, ROCPROFILER_CALLBACK_PHASE_EXIT);
    if (record.is_work() && !hold(record)) store_work(record);
  }

  void journal(const Record& record) override {
    if (record.kind == RecordKind::call) journal_call(record);
    if (record.is_work()) journal_work(record);
  }

  void leave(const Record& call) override {
    std::unique_lock lock(mutex_);
    const auto held = early_work_.extract(call.correlation);
    lock.unlock();
    if (held.empty()) return;
    for (const Record& work : held.mapped()) store_work(work);
  }

 private:
  /// A whole call that does nothing. It takes a correlation id only if a tool asked to hear of it.
  void query_device() {
    constexpr auto kind = ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API;
    for (const Context& context : contexts()) {
      if (!context.active || !context.wants(kind, device_query)) continue;
      const auto correlation = static_cast<std::uint64_t>(++last_correlation_);
      rocprofiler_callback_tracing_hip_api_data_t payload{};
      rocprofiler_user_data_t user_data{};
      for (const auto phase : {ROCPROFILER_CALLBACK_PHASE_ENTER, ROCPROFILER_CALLBACK_PHASE_EXIT}) {
        context.call_back({.thread_id = static_cast<rocprofiler_thread_id_t>(gettid()),
                           .correlation_id = {.internal = correlation},
                           .kind = kind,
                           .operation = device_query,
                           .phase = phase,
                           .payload = &payload},
                          user_data);
      }
    }
  }

  /// A stream is a thread, which can take its launcher's core and finish before the launch returns.
  /// A GPU's record seldom overtakes the call like that, so it waits here.
  bool hold(const Record& work) {
    const std::scoped_lock lock(mutex_);
    const auto open_call = early_work_.find(work.correlation);
    if (open_call == early_work_.end()) return false;
    open_call->second.push_back(work);
    return true;
  }

  std::atomic<int> last_correlation_ = 0;
  std::mutex mutex_;
  std::map<int, Records> early_work_;  ///< By the correlation of each call that has not returned.
};

Runtime the_runtime{};

}  // namespace

extern "C" [[gnu::visibility("default")]] hipError_t hipDeviceSynchronize() {
  the_runtime.synchronize_device();
  return hipSuccess;
}

}  // namespace softdev::rocm

softdev::Tracer& softdev::create_tracer(const Runtime& runtime) {
  rocm::the_runtime = runtime;
  return *new rocm::Rocprofiler;
}
