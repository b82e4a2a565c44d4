// The tests take PTI's headers from conda-forge, whose 0.10 is the only packaged copy. Here is as
// much of what later versions add as the stand-in names. Layouts and numbers are not Intel's.

#pragma once

#include_next <pti/pti_view.h>

constexpr auto PTI_VIEW_DRIVER_API = PTI_VIEW_LEVEL_ZERO_CALLS;
constexpr auto PTI_VIEW_RESERVED = PTI_VIEW_OPENCL_CALLS;
constexpr auto PTI_VIEW_RUNTIME_API = PTI_VIEW_SYCL_RUNTIME_CALLS;
constexpr auto PTI_VIEW_DEVICE_SYNCHRONIZATION = pti_view_kind(11);
constexpr auto PTI_VIEW_COMMUNICATION = pti_view_kind(12);

enum pti_api_group_id { PTI_API_GROUP_LEVELZERO, PTI_API_GROUP_SYCL, PTI_API_GROUP_ALL };
enum pti_api_class { PTI_API_CLASS_GPU_OPERATION_CORE, PTI_API_CLASS_ALL };
enum pti_view_synchronization_type {
  PTI_VIEW_SYNCHRONIZATION_TYPE_HOST_EVENT,
  PTI_VIEW_SYNCHRONIZATION_TYPE_HOST_DEVICE
};

enum : uint32_t {
  urCommandBufferAppendKernelLaunchExp_id,
  urCommandBufferAppendUSMFillExp_id,
  urCommandBufferAppendUSMMemcpyExp_id,
  urCommandBufferCreateExp_id,
  urCommandBufferFinalizeExp_id,
  urDeviceWaitExp_id,
  urEnqueueCommandBufferExp_id,
  urEnqueueEventsWaitWithBarrier_id,
  urEnqueueKernelLaunch_id,
  urEnqueueKernelLaunchWithArgsExp_id,
  urEnqueueUSMFill_id,
  urEnqueueUSMMemcpy_id,
  urEventGetInfo_id,
  urEventWait_id,
  urQueueFinish_id,
};
enum : uint32_t {
  zeCommandListAppendLaunchKernel_id,
  zeCommandListAppendMemoryCopy_id,
  zeCommandListAppendMemoryFill_id,
  zeCommandListAppendSignalEvent_id,
  zeCommandListAppendWaitOnEvents_id,
  zeCommandListClose_id,
  zeCommandListCreate_id,
  zeCommandListImmediateAppendCommandListsExp_id,
  zeDeviceSynchronize_id,
  zeEventHostSynchronize_id,
  zeEventQueryStatus_id,
};

struct pti_view_record_api {
  pti_view_record_base _view_kind;
  pti_api_group_id _api_group;
  uint32_t _api_id, _correlation_id, _process_id, _thread_id;
  uint64_t _start_timestamp, _end_timestamp;
};

struct pti_view_record_synchronization : pti_view_record_api {
  pti_view_synchronization_type _synch_type;
  void *_context_handle, *_queue_handle, *_event_handle;
  uint32_t _number_wait_events;
};

extern "C" pti_result ptiViewGetApiIdName(pti_api_group_id, uint32_t, const char**);
extern "C" pti_result ptiViewEnableRuntimeApiClass(uint32_t, pti_api_class, pti_api_group_id);
