#include "tracers/cupti/functions.hpp"

#define RUNTIME(name, version)                                                        \
  Function {                                                                          \
    CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name##_v##version, #name, \
        #name "_v" #version                                                           \
  }
#define DRIVER(name) \
  Function { CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name, #name }

namespace softdev {

Function function_of(Api api) {
  switch (api) {
    case Api::launch_kernel: break;
    case Api::launch_kernel_ex: return RUNTIME(cudaLaunchKernelExC, 11060);
    case Api::driver_launch_kernel: return DRIVER(cuLaunchKernel);
    case Api::driver_launch_kernel_ex: return DRIVER(cuLaunchKernelEx);
    case Api::launch_graph: return RUNTIME(cudaGraphLaunch, 10000);
    case Api::memcpy:
    case Api::memcpy_async: return RUNTIME(cudaMemcpyAsync, 3020);
    case Api::memset_async: return RUNTIME(cudaMemsetAsync, 3020);
    case Api::stream_synchronize: return RUNTIME(cudaStreamSynchronize, 3020);
    case Api::device_synchronize: return RUNTIME(cudaDeviceSynchronize, 3020);
    case Api::event_record: return RUNTIME(cudaEventRecordWithFlags, 11010);
    case Api::stream_wait_event: return RUNTIME(cudaStreamWaitEvent, 3020);
    case Api::event_synchronize: return RUNTIME(cudaEventSynchronize, 3020);
    case Api::event_query: return RUNTIME(cudaEventQuery, 3020);
    case Api::begin_capture: return RUNTIME(cudaStreamBeginCapture, 10000);
    case Api::end_capture: return RUNTIME(cudaStreamEndCapture, 10000);
  }
  return RUNTIME(cudaLaunchKernel, 7000);
}

std::optional<Function> query_before(Api api) {
  if (api == Api::launch_graph || api == Api::event_record) {
    return RUNTIME(cudaStreamIsCapturing, 10000);
  }
  if (api == Api::driver_launch_kernel) return DRIVER(cuPointerGetAttribute);  // As Triton does.
  return starts_work(api) ? std::optional(RUNTIME(cudaGetDevice, 3020)) : std::nullopt;
}

std::optional<Function> query_after(Api api) {
  if (api == Api::memcpy) return function_of(Api::stream_synchronize);
  return api == Api::launch_kernel ? std::optional(RUNTIME(cudaGetLastError, 3020)) : std::nullopt;
}

bool is_noise(const Function& query) {
  return query.domain == CUPTI_CB_DOMAIN_DRIVER_API ||
         query.id == CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020 ||
         query.id == CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020;
}

}  // namespace softdev
