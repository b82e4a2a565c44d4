// The tests take rocprofiler-sdk's headers from Triton, whose copy lacks this one and what only it
// leads to. Here is as much as the stand-in and its client name. The layout is not AMD's.

#pragma once

#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/buffer.h>
#include <rocprofiler-sdk/hip/api_args.h>
#include <rocprofiler-sdk/hip/runtime_api_id.h>
#include <rocprofiler-sdk/marker/api_args.h>
#include <rocprofiler-sdk/version.h>

extern "C" {

#include <rocprofiler-sdk/buffer_tracing.h>
#include <rocprofiler-sdk/callback_tracing.h>

struct rocprofiler_buffer_tracing_memory_copy_record_t {
  uint64_t size;
  rocprofiler_buffer_tracing_kind_t kind;
  rocprofiler_memory_copy_operation_t operation;
  rocprofiler_async_correlation_id_t correlation_id;
  uint64_t thread_id, start_timestamp, end_timestamp;
  rocprofiler_agent_id_t dst_agent_id, src_agent_id;
  uint64_t bytes;
};

using rocprofiler_callback_tracing_operation_args_cb_t =
    int (*)(rocprofiler_callback_tracing_kind_t, int32_t, uint32_t, const void*, int32_t,
            const char*, const char*, const char*, int32_t, void*);

rocprofiler_status_t rocprofiler_create_context(rocprofiler_context_id_t*);
rocprofiler_status_t rocprofiler_context_is_valid(rocprofiler_context_id_t, int*);
rocprofiler_status_t rocprofiler_start_context(rocprofiler_context_id_t);
rocprofiler_status_t rocprofiler_stop_context(rocprofiler_context_id_t);
rocprofiler_status_t rocprofiler_query_callback_tracing_kind_operation_name(
    rocprofiler_callback_tracing_kind_t, int32_t, const char**, uint64_t*);
rocprofiler_status_t rocprofiler_iterate_callback_tracing_kind_operations(
    rocprofiler_callback_tracing_kind_t,
    int (*)(rocprofiler_callback_tracing_kind_t, int32_t, void*), void*);
rocprofiler_status_t rocprofiler_iterate_callback_tracing_kind_operation_args(
    rocprofiler_callback_tracing_record_t, rocprofiler_callback_tracing_operation_args_cb_t,
    int32_t, void*);
}
