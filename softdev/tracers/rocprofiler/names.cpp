// The names of the kinds and operations that are simulated, and of no others.

#include <cstring>
#include <map>

#include "tracers/rocprofiler/calls.hpp"

namespace softdev::rocm {
namespace {

struct KindNames {
  const char* name;
  std::map<Operation, const char*> operations;
};

template <typename Kind>
using Names = std::map<Kind, KindNames>;

Names<rocprofiler_callback_tracing_kind_t> callback_names() {
  KindNames hip{"HIP_RUNTIME_API", {{device_query, "hipGetDevice"}}};
  for (const HipCall& call : hip_calls()) hip.operations[call.operation] = call.name;
  return {{ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API, hip},
          {ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT,
           {"CODE_OBJECT",
            {{ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER,
              "CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER"}}}}};
}

Names<rocprofiler_buffer_tracing_kind_t> buffer_names() {
  return {
      {ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH,
       {"KERNEL_DISPATCH", {{ROCPROFILER_KERNEL_DISPATCH_COMPLETE, "KERNEL_DISPATCH_COMPLETE"}}}},
      {ROCPROFILER_BUFFER_TRACING_MEMORY_COPY,
       {"MEMORY_COPY",
        {{ROCPROFILER_MEMORY_COPY_HOST_TO_DEVICE, "MEMORY_COPY_HOST_TO_DEVICE"},
         {ROCPROFILER_MEMORY_COPY_DEVICE_TO_HOST, "MEMORY_COPY_DEVICE_TO_HOST"},
         {ROCPROFILER_MEMORY_COPY_DEVICE_TO_DEVICE, "MEMORY_COPY_DEVICE_TO_DEVICE"}}}}};
}

rocprofiler_status_t answer(const char* text, const char** name, std::uint64_t* length) {
  if (name != nullptr) *name = text;
  if (length != nullptr) *length = std::strlen(text);
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t name_kind(const auto& names, auto kind, const char** name,
                               std::uint64_t* length) {
  if (!names.contains(kind)) return ROCPROFILER_STATUS_ERROR_KIND_NOT_FOUND;
  return answer(names.at(kind).name, name, length);
}

rocprofiler_status_t name_operation(const auto& names, auto kind, Operation operation,
                                    const char** name, std::uint64_t* length) {
  if (!names.contains(kind)) return ROCPROFILER_STATUS_ERROR_KIND_NOT_FOUND;
  const auto& operations = names.at(kind).operations;
  if (!operations.contains(operation)) return ROCPROFILER_STATUS_ERROR_OPERATION_NOT_FOUND;
  return answer(operations.at(operation), name, length);
}

rocprofiler_status_t list_kinds(const auto& names, auto callback, void* data) {
  for (const auto& each : names) {
    if (callback(each.first, data) != 0) break;
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t list_operations(const auto& names, auto kind, auto callback, void* data) {
  if (!names.contains(kind)) return ROCPROFILER_STATUS_ERROR_KIND_NOT_FOUND;
  for (const auto& each : names.at(kind).operations) {
    if (callback(kind, each.first, data) != 0) break;
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

rocprofiler_status_t rocprofiler_query_callback_tracing_kind_name(
    rocprofiler_callback_tracing_kind_t kind, const char** name, uint64_t* name_len) {
  return name_kind(callback_names(), kind, name, name_len);
}

rocprofiler_status_t rocprofiler_query_buffer_tracing_kind_name(
    rocprofiler_buffer_tracing_kind_t kind, const char** name, uint64_t* name_len) {
  return name_kind(buffer_names(), kind, name, name_len);
}

rocprofiler_status_t rocprofiler_query_callback_tracing_kind_operation_name(
    rocprofiler_callback_tracing_kind_t kind, Operation operation, const char** name,
    uint64_t* name_len) {
  return name_operation(callback_names(), kind, operation, name, name_len);
}

rocprofiler_status_t rocprofiler_query_buffer_tracing_kind_operation_name(
    rocprofiler_buffer_tracing_kind_t kind, Operation operation, const char** name,
    uint64_t* name_len) {
  return name_operation(buffer_names(), kind, operation, name, name_len);
}

rocprofiler_status_t rocprofiler_iterate_callback_tracing_kinds(
    int (*callback)(rocprofiler_callback_tracing_kind_t, void*), void* data) {
  return list_kinds(callback_names(), callback, data);
}

rocprofiler_status_t rocprofiler_iterate_buffer_tracing_kinds(
    int (*callback)(rocprofiler_buffer_tracing_kind_t, void*), void* data) {
  return list_kinds(buffer_names(), callback, data);
}

rocprofiler_status_t rocprofiler_iterate_callback_tracing_kind_operations(
    rocprofiler_callback_tracing_kind_t kind,
    int (*callback)(rocprofiler_callback_tracing_kind_t, Operation, void*), void* data) {
  return list_operations(callback_names(), kind, callback, data);
}

rocprofiler_status_t rocprofiler_iterate_buffer_tracing_kind_operations(
    rocprofiler_buffer_tracing_kind_t kind,
    int (*callback)(rocprofiler_buffer_tracing_kind_t, Operation, void*), void* data) {
  return list_operations(buffer_names(), kind, callback, data);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev::rocm
