// The part of CUPTI's activity API that Kineto calls, as cupti_activity.h documents it.

#include <mutex>

#include "tracers/cupti/state.hpp"
#include "tracers/faults.hpp"
#include "tracing/process_mutex.hpp"

namespace softdev {
namespace {

CUptiResult set_enabled(CUpti_ActivityKind kind, bool on) {
  if (size_of(kind) == 0) return CUPTI_ERROR_NOT_COMPATIBLE;
  {
    const std::scoped_lock lock(process_mutex());
    if (kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
      cupti().recorded_calls.set_all(CUPTI_CB_DOMAIN_RUNTIME_API, on);
    } else if (kind == CUPTI_ACTIVITY_KIND_DRIVER) {
      cupti().recorded_calls.set_all(CUPTI_CB_DOMAIN_DRIVER_API, on);
    } else {
      cupti().enabled = on ? cupti().enabled | only(kind) : cupti().enabled & ~only(kind);
    }
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      on ? cupti().buffers.end_held(cupti().now()) : cupti().buffers.hold_unfinished();
    }
  }
  // CUPTI knows no recordings, but every one that has device work asks for kernels.
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) (on ? recording_starts : recording_stops)();
  return CUPTI_SUCCESS;
}

CUptiResult set_recorded(CUpti_CallbackDomain domain, CUpti_CallbackId id, bool on) {
  const std::scoped_lock lock(process_mutex());
  cupti().recorded_calls.set(domain, id, on);
  return CUPTI_SUCCESS;
}

bool is_valid(CUpti_ExternalCorrelationKind kind) {
  return kind > CUPTI_EXTERNAL_CORRELATION_KIND_INVALID &&
         kind < CUPTI_EXTERNAL_CORRELATION_KIND_SIZE;
}

}  // namespace
}  // namespace softdev

using namespace softdev;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*, readability-non-const-*)
extern "C" {

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) { return set_enabled(kind, true); }

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { return set_enabled(kind, false); }

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId id, std::uint8_t enable) {
  return set_recorded(CUPTI_CB_DOMAIN_RUNTIME_API, id, enable != 0);
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId id, std::uint8_t enable) {
  return set_recorded(CUPTI_CB_DOMAIN_DRIVER_API, id, enable != 0);
}

#if CUDA_VERSION >= 13000
CUptiResult cuptiActivityEnableCudaEventDeviceTimestamps(std::uint8_t enable) {
  const std::scoped_lock lock(process_mutex());
  cupti().events_have_times = enable != 0;
  return CUPTI_SUCCESS;
}
#endif

/// The other attributes are about memory on a GPU.
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, std::size_t* size,
                                      void* value) {
  if (size == nullptr || value == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  const std::scoped_lock lock(process_mutex());
  if (attribute == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER) {
    cupti().buffers.set_per_thread(*static_cast<std::uint8_t*>(value) != 0);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  if (clock == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  cupti().clock = clock;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  if (request == nullptr || complete == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  const std::scoped_lock lock(process_mutex());
  cupti().buffers.set_callbacks(request, complete);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
  const std::scoped_lock lock(process_mutex());
  if (!cupti().buffers.has_callbacks()) return CUPTI_ERROR_INVALID_OPERATION;
  cupti().buffers.flush((flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t valid_bytes,
                                       CUpti_Activity** record) {
  if (buffer == nullptr || record == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  std::uint8_t* const next =
      *record == nullptr ? buffer
                         : reinterpret_cast<std::uint8_t*>(*record) + size_of((*record)->kind);
  if (next >= buffer + valid_bytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return size_of((*record)->kind) == 0 ? CUPTI_ERROR_INVALID_KIND : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
  if (dropped == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  *dropped = cupti().buffers.take_dropped();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityPushExternalCorrelationId(CUpti_ExternalCorrelationKind kind,
                                                   std::uint64_t id) {
  if (!is_valid(kind)) return CUPTI_ERROR_INVALID_PARAMETER;
  external_ids(kind).push_back(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityPopExternalCorrelationId(CUpti_ExternalCorrelationKind kind,
                                                  std::uint64_t* last_id) {
  if (!is_valid(kind)) return CUPTI_ERROR_INVALID_PARAMETER;
  if (external_ids(kind).empty()) return CUPTI_ERROR_QUEUE_EMPTY;
  if (last_id != nullptr) *last_id = external_ids(kind).back();
  external_ids(kind).pop_back();
  return CUPTI_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-*, readability-non-const-*)
