// PTI 0.10 has no metrics. As in pti_view.h, this is only what the stand-in names.

#pragma once

#include <pti/pti_view.h>

constexpr auto PTI_ERROR_NO_GPU_VIEWS_ENABLED = pti_result(70);
constexpr auto PTI_ERROR_METRICS_BAD_COLLECTION_CONFIGURATION = pti_result(71);
constexpr auto PTI_ERROR_METRICS_COLLECTION_ALREADY_ENABLED = pti_result(72);
constexpr auto PTI_ERROR_METRICS_COLLECTION_NOT_DISABLED = pti_result(73);
constexpr auto PTI_ERROR_METRICS_COLLECTION_NOT_ENABLED = pti_result(74);
constexpr auto PTI_ERROR_METRICS_SCOPE_COLLECTION_BUFFER_TOO_SMALL = pti_result(75);
constexpr auto PTI_ERROR_METRICS_SCOPE_METRIC_NOT_FOUND = pti_result(76);
constexpr auto PTI_WARN_METRICS_SCOPE_PARTIAL_BUFFER = pti_result(77);

using pti_device_handle_t = void*;
using pti_scope_collection_handle_t = struct pti_scope*;
enum pti_metrics_scope_mode_t { PTI_METRICS_SCOPE_AUTO_KERNEL, PTI_METRICS_SCOPE_USER };
enum pti_metric_value_type { PTI_METRIC_VALUE_TYPE_UINT64, PTI_METRIC_VALUE_TYPE_FLOAT32 };
union pti_value_t {
  uint64_t ui64;
  float fp32;
};

struct pti_device_properties_t {
  void* _handle;
  const char* _model_name;
  uint8_t _uuid[16];
};
struct pti_metrics_scope_record_t {
  uint64_t _kernel_id;
  void* _queue;
  const char* _kernel_name;
  pti_value_t* _metrics_values;
};
struct pti_metrics_scope_record_metadata_t {
  size_t _struct_size, _metrics_count;
  pti_metric_value_type* _value_types;
  const char **_metric_names, **_metric_units;
};
struct pti_metrics_scope_collection_buffer_properties_t {
  size_t _struct_size;
  void* _device_handle;
  size_t _num_scopes, _buffer_size;
  const char* _metric_group_name;
};

extern "C" {
using Scope_ = pti_scope_collection_handle_t;
pti_result ptiMetricsGetDevices(pti_device_properties_t*, uint32_t*);
pti_result ptiMetricsScopeEnable(Scope_*);
pti_result ptiMetricsScopeDisable(Scope_);
pti_result ptiMetricsScopeConfigure(Scope_, pti_metrics_scope_mode_t, void**, uint32_t,
                                    const char**, size_t);
pti_result ptiMetricsScopeQueryCollectionBufferSize(Scope_, size_t, size_t*);
pti_result ptiMetricsScopeSetCollectionBufferSize(Scope_, size_t);
pti_result ptiMetricsScopeStartCollection(Scope_);
pti_result ptiMetricsScopeStopCollection(Scope_);
pti_result ptiMetricsScopeGetMetricsMetadata(Scope_, pti_metrics_scope_record_metadata_t*);
pti_result ptiMetricsScopeGetCollectionBuffersCount(Scope_, size_t*);
pti_result ptiMetricsScopeGetCollectionBuffer(Scope_, size_t, void**, size_t*);
pti_result ptiMetricsScopeQueryMetricsBufferSize(Scope_, void*, size_t*, size_t*);
pti_result ptiMetricsScopeCalculateMetrics(Scope_, void*, void*, size_t, size_t*);
}
