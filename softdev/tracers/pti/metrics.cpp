// PTI's metrics scope: counters for each kernel. Their values come from the stream's thread.

#include "tracers/pti/metrics.hpp"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>
#include <span>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

#include "tracers/journal.hpp"
#include "tracers/pti/sdk.hpp"
#include "tracers/pti/views.hpp"
#include "tracing/tracer.hpp"

namespace softdev::xpu {
namespace {

struct Metric {
  std::string_view name;
  const char* unit;
  pti_metric_value_type type;
  pti_value_t (*read)(const Record& kernel);
};

pti_value_t nanoseconds_of(const Record& kernel) {
  return {.ui64 = static_cast<std::uint64_t>(kernel.time.end - kernel.time.start)};
}

/// At 2 GHz.
pti_value_t cycles_of(const Record& kernel) { return {.ui64 = 2 * nanoseconds_of(kernel).ui64}; }

/// Some systems charge a thread its time in whole ticks, so a short kernel can get none or too
/// much.
pti_value_t busy_percentage_of(const Record& kernel) {
  const auto elapsed = static_cast<float>(nanoseconds_of(kernel).ui64 + 1);
  return {.fp32 = std::clamp(100 * static_cast<float>(kernel.cpu_ns) / elapsed, 1.F, 100.F)};
}

constexpr std::array known_metrics{
    Metric{"GpuTime", "ns", PTI_METRIC_VALUE_TYPE_UINT64, nanoseconds_of},
    Metric{"GpuCoreClocks", "cycles", PTI_METRIC_VALUE_TYPE_UINT64, cycles_of},
    Metric{"XVE_ACTIVE", "percent", PTI_METRIC_VALUE_TYPE_FLOAT32, busy_percentage_of}};

constexpr std::size_t bytes_a_scope = 256;

struct Scope {
  pti_device_handle_t device = nullptr;
  std::vector<const Metric*> metrics;
  std::vector<pti_metric_value_type> types;
  std::vector<const char*> names;
  std::vector<const char*> units;
  std::size_t scopes_a_buffer = 0;
  bool is_running = false;
  std::list<Records> buffers;

  std::size_t record_size() const {
    return sizeof(pti_metrics_scope_record_t) + (metrics.size() * sizeof(pti_value_t));
  }
};

pti_device_handle_t device_handle_of(int device) {
  return make_handle<pti_device_handle_t>(1 + static_cast<std::uintptr_t>(device));
}

std::mutex scopes_mutex;

std::list<Scope>& scopes() {
  static auto* const all = new std::list<Scope>;
  return *all;
}

pti_result with_scope(pti_scope_collection_handle_t handle, auto action) {
  const std::scoped_lock lock(scopes_mutex);
  for (Scope& scope : scopes()) {
    if (static_cast<void*>(&scope) == handle) return action(scope);
  }
  return PTI_ERROR_BAD_ARGUMENT;
}

pti_result with_buffer(pti_scope_collection_handle_t handle, void* buffer, auto action) {
  return with_scope(handle, [&](Scope& scope) {
    for (Records& kernels : scope.buffers) {
      if (&kernels == buffer) return action(scope, kernels);
    }
    return PTI_ERROR_BAD_ARGUMENT;
  });
}

pti_result choose_metrics(Scope& scope, std::span<const char*> names) {
  for (const char* name : names) {
    const auto* const metric =
        std::ranges::find(known_metrics, std::string_view(name), &Metric::name);
    if (metric == known_metrics.end()) return PTI_ERROR_METRICS_SCOPE_METRIC_NOT_FOUND;
    scope.metrics.push_back(metric);
    scope.types.push_back(metric->type);
    scope.names.push_back(metric->name.data());
    scope.units.push_back(metric->unit);
  }
  return PTI_SUCCESS;
}

void journal_metrics(const Scope& scope, const Record& kernel) {
  const std::uint64_t queue = queue_id_of(kernel.device, kernel.stream);
  Entry entry("metrics", kernel.name, timed_exactly(kernel, kernel.measured));
  entry.set("id", kernel.serial).set("queue", queue);
  entry.set("queue_handle", (std::ostringstream() << make_handle<void*>(queue)).str());
  for (const Metric* metric : scope.metrics) {
    const pti_value_t value = metric->read(kernel);
    if (metric->type == PTI_METRIC_VALUE_TYPE_UINT64) {
      entry.set(metric->name, value.ui64);
    } else {
      entry.set(metric->name, double{value.fp32});
    }
  }
  entry.write();
}

}  // namespace

bool driver_has_metrics() {
  static const char* const variable = std::getenv("ZET_ENABLE_METRICS");
  static const bool has_metrics = variable != nullptr && variable == std::string_view("1");
  return has_metrics;
}

void measure(const Record& kernel) {
  const std::scoped_lock lock(scopes_mutex);
  for (Scope& scope : scopes()) {
    if (!scope.is_running || scope.device != device_handle_of(kernel.device)) continue;
    if (scope.buffers.empty() || scope.buffers.back().size() == scope.scopes_a_buffer) {
      scope.buffers.emplace_back();
    }
    scope.buffers.back().push_back(kernel);
    journal_metrics(scope, kernel);
  }
}

#pragma GCC visibility push(default)
extern "C" {

pti_result ptiMetricsGetDevices(pti_device_properties_t* devices, uint32_t* count) {
  const int available = driver_has_metrics() ? device_count : 0;
  if (devices != nullptr && std::cmp_less(*count, available)) return PTI_ERROR_BAD_ARGUMENT;
  *count = static_cast<std::uint32_t>(available);
  for (int device = 0; devices != nullptr && device < available; ++device) {
    devices[device] = {._handle = device_handle_of(device), ._model_name = "simulated"};
    std::ranges::copy(uuid_of(device), devices[device]._uuid);
  }
  return PTI_SUCCESS;
}

pti_result ptiMetricsScopeEnable(pti_scope_collection_handle_t* handle) {
  const std::scoped_lock lock(scopes_mutex);
  *handle = reinterpret_cast<pti_scope_collection_handle_t>(&scopes().emplace_back());
  return PTI_SUCCESS;
}

pti_result ptiMetricsScopeDisable(pti_scope_collection_handle_t handle) {
  return with_scope(handle, [](const Scope& scope) {
    scopes().remove_if([address = &scope](const Scope& each) { return &each == address; });
    return PTI_SUCCESS;
  });
}

pti_result ptiMetricsScopeConfigure(pti_scope_collection_handle_t handle,
                                    pti_metrics_scope_mode_t mode, pti_device_handle_t* devices,
                                    uint32_t count, const char** names, size_t name_count) {
  return with_scope(handle, [&](Scope& scope) {
    if (scope.is_running) return PTI_ERROR_METRICS_COLLECTION_ALREADY_ENABLED;
    if (mode != PTI_METRICS_SCOPE_AUTO_KERNEL || count != 1) return PTI_ERROR_NOT_IMPLEMENTED;
    if (name_count == 0) return PTI_ERROR_BAD_ARGUMENT;
    Scope configured{.device = *devices};
    const pti_result result = choose_metrics(configured, {names, name_count});
    if (result == PTI_SUCCESS) scope = std::move(configured);
    return result;
  });
}

pti_result ptiMetricsScopeQueryCollectionBufferSize(pti_scope_collection_handle_t handle,
                                                    size_t scope_count, size_t* size) {
  return with_scope(handle, [&](const Scope& scope) {
    *size = scope_count * bytes_a_scope;
    return scope.metrics.empty() ? PTI_ERROR_METRICS_BAD_COLLECTION_CONFIGURATION : PTI_SUCCESS;
  });
}

pti_result ptiMetricsScopeSetCollectionBufferSize(pti_scope_collection_handle_t handle,
                                                  size_t size) {
  return with_scope(handle, [&](Scope& scope) {
    if (scope.is_running) return PTI_ERROR_METRICS_COLLECTION_ALREADY_ENABLED;
    if (scope.metrics.empty() || size < bytes_a_scope)
      return PTI_ERROR_METRICS_BAD_COLLECTION_CONFIGURATION;
    scope.scopes_a_buffer = size / bytes_a_scope;
    return PTI_SUCCESS;
  });
}

pti_result ptiMetricsScopeStartCollection(pti_scope_collection_handle_t handle) {
  return with_scope(handle, [](Scope& scope) {
    if (scope.scopes_a_buffer == 0) return PTI_ERROR_METRICS_BAD_COLLECTION_CONFIGURATION;
    if (scope.is_running) return PTI_ERROR_METRICS_COLLECTION_ALREADY_ENABLED;
    if (!is_any_view_enabled()) return PTI_ERROR_NO_GPU_VIEWS_ENABLED;
    scope.is_running = true;
    return PTI_SUCCESS;
  });
}

pti_result ptiMetricsScopeStopCollection(pti_scope_collection_handle_t handle) {
  return with_scope(handle, [](Scope& scope) {
    return std::exchange(scope.is_running, false) ? PTI_SUCCESS
                                                  : PTI_ERROR_METRICS_COLLECTION_NOT_ENABLED;
  });
}

pti_result ptiMetricsScopeGetMetricsMetadata(pti_scope_collection_handle_t handle,
                                             pti_metrics_scope_record_metadata_t* metadata) {
  return with_scope(handle, [&](Scope& scope) {
    if (metadata->_struct_size < sizeof *metadata) return PTI_ERROR_BAD_ARGUMENT;
    metadata->_metrics_count = scope.metrics.size();
    metadata->_value_types = scope.types.data();
    metadata->_metric_names = scope.names.data();
    metadata->_metric_units = scope.units.data();
    return PTI_SUCCESS;
  });
}

pti_result ptiMetricsScopeGetCollectionBuffersCount(pti_scope_collection_handle_t handle,
                                                    size_t* count) {
  return with_scope(handle, [&](const Scope& scope) {
    *count = scope.buffers.size();
    return scope.is_running ? PTI_ERROR_METRICS_COLLECTION_NOT_DISABLED : PTI_SUCCESS;
  });
}

pti_result ptiMetricsScopeGetCollectionBuffer(pti_scope_collection_handle_t handle, size_t index,
                                              void** buffer, size_t* size) {
  return with_scope(handle, [&](Scope& scope) {
    if (index >= scope.buffers.size()) return PTI_ERROR_BAD_ARGUMENT;
    Records& kernels = *std::next(scope.buffers.begin(), static_cast<std::ptrdiff_t>(index));
    *buffer = &kernels;
    *size = kernels.size() * bytes_a_scope;
    return PTI_SUCCESS;
  });
}

// NOLINTNEXTLINE(readability-identifier-naming)
pti_result ptiMetricsScopeGetCollectionBufferProperties(
    pti_scope_collection_handle_t handle, void* buffer,
    pti_metrics_scope_collection_buffer_properties_t* props) {
  return with_buffer(handle, buffer, [&](const Scope& scope, const Records& kernels) {
    if (props->_struct_size < sizeof *props) return PTI_ERROR_BAD_ARGUMENT;
    *props = {._struct_size = sizeof *props,
              ._device_handle = scope.device,
              ._num_scopes = kernels.size(),
              ._buffer_size = kernels.size() * bytes_a_scope,
              ._metric_group_name = "ComputeBasic"};
    return PTI_SUCCESS;
  });
}

pti_result ptiMetricsScopeQueryMetricsBufferSize(pti_scope_collection_handle_t handle, void* buffer,
                                                 size_t* size, size_t* count) {
  return with_buffer(handle, buffer, [&](const Scope& scope, const Records& kernels) {
    *count = kernels.size();
    *size = kernels.size() * scope.record_size();
    return PTI_SUCCESS;
  });
}

/// The tool's memory gets the records, and after them the values that they point to.
pti_result ptiMetricsScopeCalculateMetrics(pti_scope_collection_handle_t handle, void* buffer,
                                           void* memory, size_t size, size_t* count) {
  return with_buffer(handle, buffer, [&](const Scope& scope, const Records& kernels) {
    *count = std::min(kernels.size(), size / scope.record_size());
    if (*count == 0) return PTI_ERROR_METRICS_SCOPE_COLLECTION_BUFFER_TOO_SMALL;
    auto* record = static_cast<pti_metrics_scope_record_t*>(memory);
    auto* value = reinterpret_cast<pti_value_t*>(record + *count);
    for (const Record& kernel : std::span(kernels).first(*count)) {
      *record++ = {._kernel_id = kernel.serial,
                   ._queue = make_handle<void*>(queue_id_of(kernel.device, kernel.stream)),
                   ._kernel_name = kernel.name,
                   ._metrics_values = value};
      for (const Metric* metric : scope.metrics) *value++ = metric->read(kernel);
    }
    return *count < kernels.size() ? PTI_WARN_METRICS_SCOPE_PARTIAL_BUFFER : PTI_SUCCESS;
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev::xpu
