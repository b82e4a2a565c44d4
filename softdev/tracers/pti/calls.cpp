#include "tracers/pti/calls.hpp"

#include "tracers/pti/sdk.hpp"

namespace softdev::xpu {

#define ROUTE(ur, ze) .runtime = {ur##_id, #ur}, .driver = {ze##_id, #ze}

Route route_of(Api api) {
  switch (api) {
    case Api::launch_kernel:
    case Api::launch_kernel_ex:
    case Api::driver_launch_kernel_ex:
      return {ROUTE(urEnqueueKernelLaunchWithArgsExp, zeCommandListAppendLaunchKernel),
              .is_core = true};
    case Api::driver_launch_kernel:  // As older runtimes launch every kernel.
      return {ROUTE(urEnqueueKernelLaunch, zeCommandListAppendLaunchKernel), .is_core = true};
    case Api::launch_graph:
      return {ROUTE(urEnqueueCommandBufferExp, zeCommandListImmediateAppendCommandListsExp),
              .is_core = true};
    case Api::memcpy:
    case Api::memcpy_async:
      return {ROUTE(urEnqueueUSMMemcpy, zeCommandListAppendMemoryCopy), .is_core = true};
    case Api::memset_async:
      return {ROUTE(urEnqueueUSMFill, zeCommandListAppendMemoryFill), .is_core = true};
    // An in-order queue is drained by waiting for its last event.
    case Api::stream_synchronize:
      return {ROUTE(urQueueFinish, zeEventHostSynchronize), .waits = true};
    case Api::device_synchronize:
      return {ROUTE(urDeviceWaitExp, zeDeviceSynchronize), .waits = true};
    case Api::event_synchronize: return {ROUTE(urEventWait, zeEventHostSynchronize), .waits = true};
    case Api::event_query: return {ROUTE(urEventGetInfo, zeEventQueryStatus), .waits = true};
    case Api::event_record:
      return {ROUTE(urEnqueueEventsWaitWithBarrier, zeCommandListAppendSignalEvent)};
    case Api::stream_wait_event:
      return {ROUTE(urEnqueueEventsWaitWithBarrier, zeCommandListAppendWaitOnEvents)};
    case Api::begin_capture: return {ROUTE(urCommandBufferCreateExp, zeCommandListCreate)};
    case Api::end_capture: break;
  }
  return {ROUTE(urCommandBufferFinalizeExp, zeCommandListClose)};
}

Route captured_route_of(Api api) {
  if (launches_kernel(api)) {
    return {ROUTE(urCommandBufferAppendKernelLaunchExp, zeCommandListAppendLaunchKernel)};
  }
  if (api == Api::memset_async) {
    return {ROUTE(urCommandBufferAppendUSMFillExp, zeCommandListAppendMemoryFill)};
  }
  return {ROUTE(urCommandBufferAppendUSMMemcpyExp, zeCommandListAppendMemoryCopy)};
}

#undef ROUTE

extern "C" [[gnu::visibility("default")]] pti_result ptiViewGetApiIdName(pti_api_group_id type,
                                                                         uint32_t unique_id,
                                                                         const char** name) {
  if (type != PTI_API_GROUP_SYCL && type != PTI_API_GROUP_LEVELZERO) return PTI_ERROR_BAD_ARGUMENT;
  for (int number = 0; number <= static_cast<int>(Api::end_capture); ++number) {
    const auto api = static_cast<Api>(number);
    for (const Route& route : {route_of(api), captured_route_of(api)}) {
      const Function function = type == PTI_API_GROUP_SYCL ? route.runtime : route.driver;
      if (function.id != unique_id) continue;
      *name = function.name;
      return PTI_SUCCESS;
    }
  }
  return PTI_ERROR_BAD_ARGUMENT;
}

}  // namespace softdev::xpu
