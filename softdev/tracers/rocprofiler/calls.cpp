#include "tracers/rocprofiler/calls.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>

namespace softdev::rocm {
namespace {

#define HIP_CALL(api, name) \
  HipCall { Api::api, ROCPROFILER_HIP_RUNTIME_API_ID_##name, #name }
constexpr std::array all_hip_calls{
    HIP_CALL(launch_kernel, hipLaunchKernel),
    HIP_CALL(launch_kernel_ex, hipExtModuleLaunchKernel),  // As hipBLASLt does.
    HIP_CALL(driver_launch_kernel, hipModuleLaunchKernel),
    HIP_CALL(driver_launch_kernel_ex, hipExtLaunchKernel),  // As RCCL does.
    HIP_CALL(launch_graph, hipGraphLaunch),
    HIP_CALL(memcpy, hipMemcpyWithStream),
    HIP_CALL(memcpy_async, hipMemcpyAsync),
    HIP_CALL(memset_async, hipMemsetAsync),
    HIP_CALL(stream_synchronize, hipStreamSynchronize),
    HIP_CALL(device_synchronize, hipDeviceSynchronize),
    HIP_CALL(event_record, hipEventRecord),
    HIP_CALL(stream_wait_event, hipStreamWaitEvent),
    HIP_CALL(event_synchronize, hipEventSynchronize),
    HIP_CALL(event_query, hipEventQuery),
    HIP_CALL(begin_capture, hipStreamBeginCapture),
    HIP_CALL(end_capture, hipStreamEndCapture),
};
#undef HIP_CALL

/// Null for the default stream, as in PyTorch. The others look like pointers into the heap.
hipStream_t hip_stream_of(const Record& call) {
  constexpr int default_stream = 7;
  if (call.stream <= default_stream) return nullptr;
  const std::uintptr_t address = 0x5600'0000'0000 + (call.device << 20) + (call.stream << 10);
  return std::bit_cast<hipStream_t>(address);
}

/// Calls `visit(name, argument, value)` for each argument that a record gives a value to, with the
/// value that it gives.
void for_each_argument(const Record& call, rocprofiler_hip_api_args_t& args, auto visit) {
  const Geometry size(call);
#define ARGUMENT(of, name, value) visit(#name, (of).name, value)
  const auto on_stream = [&](auto& of) { ARGUMENT(of, stream, hip_stream_of(call)); };
  const auto launch = [&](auto& of) {
    ARGUMENT(of, numBlocks, size.blocks);
    ARGUMENT(of, dimBlocks, size.block);
    ARGUMENT(of, sharedMemBytes, size.shared_bytes);
    on_stream(of);
  };
  const auto copy = [&](auto& of) {
    ARGUMENT(of, dst, nullptr);
    ARGUMENT(of, src, nullptr);
    ARGUMENT(of, sizeBytes, static_cast<std::size_t>(call.bytes));
    ARGUMENT(of, kind, memcpy_kind_of(call));
    on_stream(of);
  };
  switch (call.api) {
    case Api::launch_kernel: return launch(args.hipLaunchKernel);
    case Api::driver_launch_kernel_ex: return launch(args.hipExtLaunchKernel);
    case Api::launch_kernel_ex:  // This one counts its grid in threads.
      ARGUMENT(args.hipExtModuleLaunchKernel, globalWorkSizeX, size.threads().x);
      ARGUMENT(args.hipExtModuleLaunchKernel, globalWorkSizeY, size.threads().y);
      ARGUMENT(args.hipExtModuleLaunchKernel, globalWorkSizeZ, size.threads().z);
      ARGUMENT(args.hipExtModuleLaunchKernel, localWorkSizeX, size.block.x);
      ARGUMENT(args.hipExtModuleLaunchKernel, localWorkSizeY, size.block.y);
      ARGUMENT(args.hipExtModuleLaunchKernel, localWorkSizeZ, size.block.z);
      ARGUMENT(args.hipExtModuleLaunchKernel, sharedMemBytes, size.shared_bytes);
      return on_stream(args.hipExtModuleLaunchKernel);
    case Api::driver_launch_kernel:
      ARGUMENT(args.hipModuleLaunchKernel, gridDimX, size.blocks.x);
      ARGUMENT(args.hipModuleLaunchKernel, gridDimY, size.blocks.y);
      ARGUMENT(args.hipModuleLaunchKernel, gridDimZ, size.blocks.z);
      ARGUMENT(args.hipModuleLaunchKernel, blockDimX, size.block.x);
      ARGUMENT(args.hipModuleLaunchKernel, blockDimY, size.block.y);
      ARGUMENT(args.hipModuleLaunchKernel, blockDimZ, size.block.z);
      ARGUMENT(args.hipModuleLaunchKernel, sharedMemBytes, size.shared_bytes);
      return on_stream(args.hipModuleLaunchKernel);
    case Api::memcpy: return copy(args.hipMemcpyWithStream);
    case Api::memcpy_async: return copy(args.hipMemcpyAsync);
    case Api::memset_async:
      ARGUMENT(args.hipMemsetAsync, sizeBytes, static_cast<std::size_t>(call.bytes));
      return on_stream(args.hipMemsetAsync);
    case Api::launch_graph: return on_stream(args.hipGraphLaunch);
    case Api::stream_synchronize: return on_stream(args.hipStreamSynchronize);
    case Api::event_record: return on_stream(args.hipEventRecord);
    case Api::stream_wait_event: return on_stream(args.hipStreamWaitEvent);
    case Api::begin_capture: return on_stream(args.hipStreamBeginCapture);
    case Api::end_capture: return on_stream(args.hipStreamEndCapture);
    case Api::device_synchronize:
    case Api::event_synchronize:
    case Api::event_query: return;
  }
#undef ARGUMENT
}

std::string text_of(rocprofiler_dim3_t size) {
  return "{z=" + std::to_string(size.z) + ", y=" + std::to_string(size.y) +
         ", x=" + std::to_string(size.x) + "}";
}

std::string text_of(const auto& value) { return (std::ostringstream() << value).str(); }

}  // namespace

std::span<const HipCall> hip_calls() { return all_hip_calls; }

Operation operation_of(Api api) {
  return std::ranges::find(all_hip_calls, api, &HipCall::api)->operation;
}

hipMemcpyKind memcpy_kind_of(const Record& call) {
  if (call.from.memory != Memory::device) return hipMemcpyHostToDevice;
  return call.to.memory == Memory::device ? hipMemcpyDeviceToDevice : hipMemcpyDeviceToHost;
}

Geometry::Geometry(const Record& kernel) {
  const Shape shape = Shape::of(kernel);
  std::tie(blocks.x, blocks.y, blocks.z) = std::tuple_cat(shape.grid);
  std::tie(block.x, block.y, block.z) = std::tuple_cat(shape.block);
  shared_bytes = static_cast<std::uint32_t>(shape.dynamic_shared_bytes);
}

rocprofiler_callback_tracing_hip_api_data_t payload_of(const Record& call) {
  rocprofiler_callback_tracing_hip_api_data_t payload{};
  payload.size = sizeof payload;
  for_each_argument(call, payload.args,
                    [](const char* /*name*/, auto& argument, auto value) { argument = value; });
  return payload;
}

extern "C" [[gnu::visibility("default")]] rocprofiler_status_t
rocprofiler_iterate_callback_tracing_kind_operation_args(
    rocprofiler_callback_tracing_record_t record,
    rocprofiler_callback_tracing_operation_args_cb_t callback, int32_t /*max_dereference_count*/,
    void* user_data) {
  const auto* const call = std::ranges::find(all_hip_calls, record.operation, &HipCall::operation);
  if (record.kind != ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API || call == all_hip_calls.end()) {
    return ROCPROFILER_STATUS_ERROR_NOT_IMPLEMENTED;
  }
  auto& payload = *static_cast<rocprofiler_callback_tracing_hip_api_data_t*>(record.payload);
  std::uint32_t number = 0;
  bool has_stopped = false;
  // As in the real library, an argument's text is freed before this function returns.
  const auto show = [&]<typename Type>(const char* name, const Type& argument, auto /*value*/) {
    has_stopped = has_stopped ||
                  callback(record.kind, record.operation, number++,
                           static_cast<const void*>(&argument), std::is_pointer_v<Type>,
                           typeid(Type).name(), name, text_of(argument).c_str(), 0, user_data) != 0;
  };
  for_each_argument({.api = call->api}, payload.args, show);
  return ROCPROFILER_STATUS_SUCCESS;
}

}  // namespace softdev::rocm
