#include "tracers/cupti/activities.hpp"

#include <cstring>
#include <span>

#include <pthread.h>
#include <unistd.h>

#include "tracers/cupti/devices.hpp"
#include "tracers/shape.hpp"

namespace softdev {
namespace {

Activity bytes_of(const auto& activity) {
  const auto bytes = std::as_bytes(std::span(&activity, 1));
  return {bytes.begin(), bytes.end()};
}

template <typename Layout>
Layout timed(CUpti_ActivityKind kind, const Record& record) {
  Layout activity{};
  activity.kind = kind;
  activity.start = record.time.start;
  activity.end = record.time.end;
  activity.correlationId = record.correlation;
  return activity;
}

template <typename Layout>
Layout on_stream(CUpti_ActivityKind kind, const Record& work) {
  auto activity = timed<Layout>(kind, work);
  activity.deviceId = work.device;
  activity.contextId = context_id(work.device);
  activity.streamId = stream_id(work.device, work.stream);
  activity.graphId = work.place.graph;
  activity.graphNodeId = node_id(work.place);
  activity.channelID = channel_of(work);
  activity.channelType = channel_type_of(work);
  return activity;
}

Activity kernel_activity(const Record& work) {
  auto kernel = on_stream<KernelActivity>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, work);
  const Shape shape = Shape::of(work);
  kernel.name = work.name;
  kernel.gridX = shape.grid[0];
  kernel.gridY = shape.grid[1];
  kernel.gridZ = shape.grid[2];
  kernel.blockX = shape.block[0];
  kernel.blockY = shape.block[1];
  kernel.blockZ = shape.block[2];
  kernel.registersPerThread = static_cast<std::uint16_t>(shape.registers);
  kernel.staticSharedMemory = shape.static_shared_bytes;
  kernel.dynamicSharedMemory = shape.dynamic_shared_bytes;
#if CUDA_VERSION >= 13010
  kernel.priority = priority_of(work);
#endif
  return bytes_of(kernel);
}

CUpti_ActivityMemoryKind memory_kind(const Endpoint& end) {
  if (end.memory == Memory::device) return CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  return end.memory == Memory::pinned ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED
                                      : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
}

CUpti_ActivityMemcpyKind copy_kind(const Record& copy) {
  if (copy.from.memory != Memory::device) return CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
  if (copy.to.memory != Memory::device) return CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  return copy.is_peer_copy() ? CUPTI_ACTIVITY_MEMCPY_KIND_PTOP : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD;
}

template <typename Layout>
Layout copy_of(CUpti_ActivityKind kind, const Record& work) {
  auto copy = on_stream<Layout>(kind, work);
  copy.copyKind = copy_kind(work);
  copy.srcKind = memory_kind(work.from);
  copy.dstKind = memory_kind(work.to);
  copy.bytes = work.bytes;
  return copy;
}

Activity copy_activity(const Record& work) {
  if (!work.is_peer_copy())
    return bytes_of(copy_of<CopyActivity>(CUPTI_ACTIVITY_KIND_MEMCPY, work));
  auto copy = copy_of<CUpti_ActivityMemcpyPtoP4>(CUPTI_ACTIVITY_KIND_MEMCPY2, work);
  copy.srcDeviceId = work.from.device;
  copy.srcContextId = context_id(work.from.device);
  copy.dstDeviceId = work.to.device;
  copy.dstContextId = context_id(work.to.device);
  return bytes_of(copy);
}

Activity memset_activity(const Record& work) {
  auto memset = on_stream<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET, work);
  memset.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  memset.bytes = work.bytes;
  return bytes_of(memset);
}

Activity event_activity(const Record& marker) {
  EventActivity event{};
  event.kind = CUPTI_ACTIVITY_KIND_CUDA_EVENT;
  event.correlationId = marker.correlation;
  event.contextId = context_id(marker.device);
  event.streamId = stream_id(marker.device, marker.stream);
  event.eventId = marker.source.event;
#if CUDA_VERSION >= 12080
  event.deviceId = marker.device;
  event.deviceTimestamp = marker.time.start;
#endif
  return bytes_of(event);
}

}  // namespace

std::optional<CUpti_ActivitySynchronizationType> sync_type(const Record& call) {
  switch (call.api) {
    case Api::device_synchronize: return CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE;
    case Api::stream_synchronize: return CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE;
    case Api::event_query:
    case Api::event_synchronize: return CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE;
    case Api::stream_wait_event:
      if (call.source.event < 0) return std::nullopt;  // It was captured.
      return CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT;
    default: return std::nullopt;
  }
}

std::size_t size_of(CUpti_ActivityKind kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER: return sizeof(CUpti_ActivityAPI);
    case CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION: return sizeof(CUpti_ActivityExternalCorrelation);
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return sizeof(KernelActivity);
    case CUPTI_ACTIVITY_KIND_MEMCPY: return sizeof(CopyActivity);
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return sizeof(CUpti_ActivityMemcpyPtoP4);
    case CUPTI_ACTIVITY_KIND_MEMSET: return sizeof(CUpti_ActivityMemset4);
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION: return sizeof(SyncActivity);
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT: return sizeof(EventActivity);
    case CUPTI_ACTIVITY_KIND_OVERHEAD: return sizeof(CUpti_ActivityOverhead3);
    default: return 0;
  }
}

CUpti_ActivityKind enabling_kind(const Record& work) {
  switch (work.kind) {
    case RecordKind::copy: return CUPTI_ACTIVITY_KIND_MEMCPY;  // Of peer copies too.
    case RecordKind::memset: return CUPTI_ACTIVITY_KIND_MEMSET;
    // Until CUDA 12.9 these came unasked, with the synchronizations.
    case RecordKind::marker:
      return CUDA_VERSION < 12090 ? CUPTI_ACTIVITY_KIND_SYNCHRONIZATION
                                  : CUPTI_ACTIVITY_KIND_CUDA_EVENT;
    default: return CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  }
}

Activity call_activity(const Function& function, const Record& call) {
  auto activity = timed<CUpti_ActivityAPI>(function.activity_kind(), call);
  activity.cbid = function.id;
  activity.processId = getpid();
  activity.threadId = static_cast<std::uint32_t>(pthread_self());
  return bytes_of(activity);
}

Activity external_id_activity(CUpti_ExternalCorrelationKind kind, std::uint64_t id,
                              int correlation) {
  return bytes_of(
      CUpti_ActivityExternalCorrelation{.kind = CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
                                        .externalKind = kind,
                                        .externalId = id,
                                        .correlationId = static_cast<std::uint32_t>(correlation)});
}

std::optional<Activity> sync_activity(const Record& call) {
  const auto type = sync_type(call);
  if (!type) return std::nullopt;
  auto sync = timed<SyncActivity>(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, call);
  sync.type = *type;
  sync.contextId = context_id(call.device);
  sync.streamId = stream_id(call.device, call.stream);
  sync.cudaEventId = call.source.event < 0 ? no_id : call.source.event;
  return bytes_of(sync);
}

Activity work_activity(const Record& work) {
  switch (work.kind) {
    case RecordKind::copy: return copy_activity(work);
    case RecordKind::memset: return memset_activity(work);
    case RecordKind::marker: return event_activity(work);
    default: return kernel_activity(work);
  }
}

void prolong_kernel(Activity& activity, std::int64_t end) {
  KernelActivity kernel{};
  if (activity.size() != sizeof(kernel)) return;
  std::memcpy(&kernel, activity.data(), sizeof(kernel));
  if (kernel.kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kernel.end == 0) return;
  kernel.end = end;
  activity = bytes_of(kernel);
}

Activity overhead_activity(CUpti_ActivityOverheadKind kind, Interval time) {
  auto overhead = timed<CUpti_ActivityOverhead3>(CUPTI_ACTIVITY_KIND_OVERHEAD, {.time = time});
  overhead.overheadKind = kind;
  overhead.objectKind = CUPTI_ACTIVITY_OBJECT_THREAD;
  return bytes_of(overhead);
}

}  // namespace softdev
