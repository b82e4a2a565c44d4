#include "tracers/cupti/entries.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>
#include <utility>

#include <cuda_occupancy.h>
#include <pthread.h>

#include "tracers/cupti/activities.hpp"
#include "tracers/cupti/devices.hpp"
#include "tracers/journal.hpp"
#include "tracers/shape.hpp"
#include "tracing/tracer.hpp"

namespace softdev {
namespace {

std::string_view word_for(CUpti_ActivitySynchronizationType type) {
  switch (type) {
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE: return "device-sync";
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE: return "stream-sync";
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE: return "event-sync";
    default: return "stream-wait";
  }
}

Entry& locate(Entry& entry, const Record& record) {
  entry.set("context", context_id(record.device));
  return entry.set("stream", static_cast<std::int32_t>(stream_id(record.device, record.stream)));
}

/// By NVIDIA's own calculator.
cudaOccResult occupancy_of(const Shape& shape, const cudaDeviceProp& device) {
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = INT_MAX;
  kernel.numRegs = shape.registers;
  kernel.sharedSizeBytes = shape.static_shared_bytes;
  const cudaOccDeviceProp limits(device);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  cudaOccMaxActiveBlocksPerMultiprocessor(&result, &limits, &kernel, &state, volume_of(shape.block),
                                          shape.dynamic_shared_bytes);
  return result;
}

std::string json_of(const cudaOccResult& occupancy) {
  std::string limits;
  for (const auto& [bit, name] :
       {std::pair(OCC_LIMIT_WARPS, "WARPS"), std::pair(OCC_LIMIT_REGISTERS, "REGS"),
        std::pair(OCC_LIMIT_SHARED_MEMORY, "SMEM"), std::pair(OCC_LIMIT_BLOCKS, "BLOCKS"),
        std::pair(OCC_LIMIT_BARRIERS, "BARRIERS")}) {
    if ((occupancy.limitingFactors & bit) != 0) limits.append(limits.empty() ? "" : "|") += name;
  }
  std::string json = R"({"limitingFactors":")" + limits + '"';
#define FIELD(name) json.append(",\"" #name "\":").append(std::to_string(occupancy.name))
  FIELD(activeBlocksPerMultiprocessor);
  FIELD(blockLimitRegs);
  FIELD(blockLimitSharedMem);
  FIELD(blockLimitWarps);
  FIELD(blockLimitBlocks);
  FIELD(blockLimitBarriers);
  FIELD(allocatedRegistersPerBlock);
  FIELD(allocatedSharedMemPerBlock);
#undef FIELD
  return json + '}';
}

void describe_kernel(Entry& entry, const Record& kernel) {
  const Shape shape = Shape::of(kernel);
  const cudaDeviceProp& device = properties_of(kernel.device);
  const cudaOccResult occupancy = occupancy_of(shape, device);
  const double blocks = static_cast<double>(volume_of(shape.grid)) / device.multiProcessorCount;
  const double resident = std::min<double>(blocks, occupancy.activeBlocksPerMultiprocessor);
  const int threads = volume_of(shape.block);

  entry.set("grid", shape.grid).set("block", shape.block).set("registers", shape.registers);
  entry.set("shared_bytes", shape.static_shared_bytes + shape.dynamic_shared_bytes);
  entry.set("blocks_per_sm", blocks).set("warps_per_sm", blocks * threads / device.warpSize);
  entry.set("occupancy_percent", 100 * resident * threads / device.maxThreadsPerMultiProcessor);
  entry.set_json("occupancy", json_of(occupancy));
  if (CUDA_VERSION >= 13010) entry.set("priority", priority_of(kernel));
}

}  // namespace

void journal_call(const Function& function, const Record& call) {
  const bool is_drivers = function.domain == CUPTI_CB_DOMAIN_DRIVER_API;
  Entry(is_drivers ? "driver-call" : "call", function.name, call)
      .set("id", function.id)
      .set("pthread", std::abs(std::int64_t{static_cast<std::int32_t>(pthread_self())}))
      .write();

  const auto type = sync_type(call);
  if (!type) return;
  Entry wait(word_for(*type), {}, call);
  if (const EventSource& source = call.source; source.event >= 0) {
    wait.set("event", source.event).set("source_correlation", source.correlation);
    wait.set("source_stream", stream_id(source.device, source.stream));
  }
  locate(wait, call).write();
}

void journal_work(const Record& work) {
  const bool is_peer_copy = work.kind == RecordKind::copy && work.is_peer_copy();
  Entry entry(is_peer_copy ? "peer-copy" : type_of(work), demangled(work.name), work);
  locate(entry, work).set("graph", work.place.graph).set("node", node_id(work.place));
  entry.set("channel", channel_of(work));
  entry.set("channel_type", static_cast<int>(channel_type_of(work)));
  if (work.kind == RecordKind::kernel) describe_kernel(entry, work);
  if (work.kind == RecordKind::marker) entry.set("event", work.source.event);
  if (is_peer_copy) {
    entry.set("from_context", context_id(work.from.device));
    entry.set("to_context", context_id(work.to.device));
  }
  entry.write();
}

void journal_machine() {
  Entry("library")
      .set("cupti", CUPTI_API_VERSION)
      .set("runtime", CUDART_VERSION)
      .set("driver", driver_version)
      .write();
  for (int index = 0; index < device_count; ++index) {
    const cudaDeviceProp& device = properties_of(index);
    Entry entry("device", std::data(device.name));
#define FIELD(name) entry.set(#name, device.name)
    FIELD(totalGlobalMem);
    FIELD(major);
    FIELD(minor);
    FIELD(multiProcessorCount);
    FIELD(warpSize);
    FIELD(maxThreadsPerBlock);
    FIELD(maxThreadsPerMultiProcessor);
    FIELD(regsPerBlock);
    FIELD(regsPerMultiprocessor);
    FIELD(sharedMemPerBlock);
    FIELD(sharedMemPerBlockOptin);
    FIELD(sharedMemPerMultiprocessor);
#undef FIELD
    entry.set("device", index).write();
  }
}

}  // namespace softdev
