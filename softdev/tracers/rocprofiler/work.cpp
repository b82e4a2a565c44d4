#include "tracers/rocprofiler/work.hpp"

#include <map>
#include <mutex>
#include <string>

#include <unistd.h>

#include "tracers/rocprofiler/calls.hpp"
#include "tracers/rocprofiler/contexts.hpp"

namespace softdev::rocm {
namespace {

/// The default of HIP's GPU_FORCE_BLIT_COPY_SIZE.
constexpr std::int64_t largest_blit_transfer = 16 << 10;

void announce_kernel(const std::string& symbol, rocprofiler_kernel_id_t id) {
  rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t data{
      .size = sizeof data, .kernel_id = id, .code_object_id = id, .kernel_name = symbol.c_str()};
  for (const Context& context : contexts()) {
    if (!context.active) continue;
    rocprofiler_user_data_t unused{};
    context.call_back({.thread_id = static_cast<rocprofiler_thread_id_t>(gettid()),
                       .kind = ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT,
                       .operation = ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER,
                       .phase = ROCPROFILER_CALLBACK_PHASE_LOAD,
                       .payload = &data},
                      unused);
  }
}

bool is_on_device(Endpoint end) { return end.memory == Memory::device; }

rocprofiler_buffer_tracing_kernel_dispatch_record_t dispatch_of(const Record& work,
                                                                const char* kernel) {
  const Geometry geometry(work);
  return {.kind = ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH,
          .operation = ROCPROFILER_KERNEL_DISPATCH_COMPLETE,
          .dispatch_info = {.size = sizeof(rocprofiler_kernel_dispatch_info_t),
                            .agent_id = agent_of(work.device),
                            .queue_id = queue_of(work),
                            .kernel_id = load_kernel(kernel),
                            .dispatch_id = work.serial,
                            .workgroup_size = geometry.block,
                            .grid_size = geometry.threads()}};
}

/// It names two agents, and no queue or stream.
rocprofiler_buffer_tracing_memory_copy_record_t transfer_of(const Record& work) {
  const auto agent = [](Endpoint end) {
    return is_on_device(end) ? agent_of(end.device) : host_agent;
  };
  return {.kind = ROCPROFILER_BUFFER_TRACING_MEMORY_COPY,
          .operation = !is_on_device(work.from) ? ROCPROFILER_MEMORY_COPY_HOST_TO_DEVICE
                       : is_on_device(work.to)  ? ROCPROFILER_MEMORY_COPY_DEVICE_TO_DEVICE
                                                : ROCPROFILER_MEMORY_COPY_DEVICE_TO_HOST,
          .dst_agent_id = agent(work.to),
          .src_agent_id = agent(work.from),
          .bytes = static_cast<std::uint64_t>(work.bytes)};
}

}  // namespace

const char* kernel_of(const Record& work) {
  if (work.kind == RecordKind::kernel) return work.name;
  if (work.kind == RecordKind::memset) return "__amd_rocclr_fillBufferAligned";
  const bool is_local =
      is_on_device(work.from) && is_on_device(work.to) && work.from.device == work.to.device;
  return is_local || work.bytes <= largest_blit_transfer ? "__amd_rocclr_copyBuffer" : nullptr;
}

rocprofiler_queue_id_t queue_of(const Record& work) {
  return {.handle = static_cast<std::uint64_t>((work.device * 100) + work.stream)};
}

std::string symbol_of(const char* kernel) {
  return *kernel == '\0' ? "" : std::string(kernel) + ".kd";
}

rocprofiler_kernel_id_t load_kernel(const char* name) {
  static std::mutex mutex;
  static auto* const ids = new std::map<std::string, rocprofiler_kernel_id_t>;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = ids->try_emplace(symbol_of(name), ids->size() + 1);
  if (is_new) announce_kernel(entry->first, entry->second);
  return entry->second;
}

Buffer::Entry entry_of(const Record& work, rocprofiler_thread_id_t launching_thread) {
  const auto complete = [&](auto record) -> Buffer::Entry {
    record.size = sizeof record;
    record.correlation_id.internal = static_cast<std::uint64_t>(work.correlation);
    record.thread_id = launching_thread;
    record.start_timestamp = static_cast<rocprofiler_timestamp_t>(work.time.start);
    record.end_timestamp = static_cast<rocprofiler_timestamp_t>(work.time.end);
    return record;
  };
  const char* kernel = kernel_of(work);
  return kernel == nullptr ? complete(transfer_of(work)) : complete(dispatch_of(work, kernel));
}

}  // namespace softdev::rocm
