// A tool that uses PTI, and SYCL's device queries, as Kineto does.

#include <algorithm>
#include <vector>

#include <sycl/sycl.hpp>

#include "script.hpp"
#include "tracers/pti/sdk.hpp"

namespace {

using client::print;

std::size_t buffer_size = 1 << 20;
bool shows_buffers = false;
pti_scope_collection_handle_t scope = nullptr;

void check(pti_result result) {
  if (result != PTI_SUCCESS) print(ptiResultTypeToString(result));
}

std::vector<sycl::device> devices() { return sycl::platform::get_platforms().at(0).get_devices(); }

std::ptrdiff_t index_of(std::span<const std::uint8_t> uuid) {
  const auto all = devices();
  const auto has_it = [&](const sycl::device& device) {
    return std::ranges::equal(device.get_info<sycl::ext::intel::info::device::uuid>(), uuid);
  };
  return std::ranges::find_if(all, has_it) - all.begin();
}

template <typename View>
const View& as(const pti_view_record_base& base) {
  return reinterpret_cast<const View&>(base);
}

void show_call(const char* kind, const auto& call) {
  const char* name = "";
  check(ptiViewGetApiIdName(call._api_group, call._api_id, &name));
  print(kind, name, call._correlation_id);
}

void show(const pti_view_record_base& base) {
  const pti_view_kind kind = base._view_kind;
  if (kind == PTI_VIEW_RUNTIME_API || kind == PTI_VIEW_DRIVER_API) {
    show_call("call", as<pti_view_record_api>(base));
  } else if (kind == PTI_VIEW_DEVICE_SYNCHRONIZATION) {
    show_call("wait", as<pti_view_record_synchronization>(base));
  } else if (kind == PTI_VIEW_EXTERNAL_CORRELATION) {
    const auto& link = as<pti_view_record_external_correlation>(base);
    print("external", link._external_id, link._correlation_id);
  } else if (kind == PTI_VIEW_DEVICE_GPU_KERNEL) {
    const auto& kernel = as<pti_view_record_kernel>(base);
    print("kernel", kernel._name, kernel._correlation_id, index_of(kernel._device_uuid));
  } else if (kind == PTI_VIEW_DEVICE_GPU_MEM_COPY) {
    const auto& copy = as<pti_view_record_memory_copy>(base);
    print("copy", ptiViewMemcpyTypeToString(copy._memcpy_type), copy._bytes, copy._correlation_id);
  } else if (kind == PTI_VIEW_DEVICE_GPU_MEM_COPY_P2P) {
    const auto& copy = as<pti_view_record_memory_copy_p2p>(base);
    print("peer-copy", index_of(copy._src_uuid), index_of(copy._dst_uuid));
  } else if (kind == PTI_VIEW_DEVICE_GPU_MEM_FILL) {
    print("fill", ptiViewMemoryTypeToString(as<pti_view_record_memory_fill>(base)._mem_type));
  } else {
    print("overhead", as<pti_view_record_overhead>(base)._overhead_count);
  }
}

void give_buffer(unsigned char** buffer, std::size_t* size) {
  *buffer = new unsigned char[*size = buffer_size];
}

void take_buffer(unsigned char* buffer, std::size_t /*size*/, std::size_t used) {
  if (shows_buffers) print("buffer");
  pti_view_record_base* record = nullptr;
  while (ptiViewGetNextRecord(buffer, used, &record) == PTI_SUCCESS) show(*record);
  delete[] buffer;
}

pti_view_kind view_named(const std::string& name) {
  const std::map<std::string, pti_view_kind> views{
      {"kernels", PTI_VIEW_DEVICE_GPU_KERNEL},
      {"copies", PTI_VIEW_DEVICE_GPU_MEM_COPY},
      {"peer-copies", PTI_VIEW_DEVICE_GPU_MEM_COPY_P2P},
      {"fills", PTI_VIEW_DEVICE_GPU_MEM_FILL},
      {"runtime", PTI_VIEW_RUNTIME_API},
      {"driver", PTI_VIEW_DRIVER_API},
      {"external", PTI_VIEW_EXTERNAL_CORRELATION},
      {"waits", PTI_VIEW_DEVICE_SYNCHRONIZATION},
      {"overhead", PTI_VIEW_COLLECTION_OVERHEAD}};
  return views.at(name);
}

void start_measuring(const std::string& metric) {
  std::array<pti_device_properties_t, softdev::device_count> found{};
  std::uint32_t count = found.size();
  check(ptiMetricsGetDevices(found.data(), &count));
  if (count == 0) return print("no device has metrics");
  const char* name = metric.c_str();
  std::size_t size = 0;
  check(ptiMetricsScopeEnable(&scope));
  check(ptiMetricsScopeConfigure(scope, PTI_METRICS_SCOPE_AUTO_KERNEL, &found[0]._handle, 1, &name,
                                 1));
  check(ptiMetricsScopeQueryCollectionBufferSize(scope, 2, &size));
  check(ptiMetricsScopeSetCollectionBufferSize(scope, size));
  check(ptiMetricsScopeStartCollection(scope));
}

void show_metrics(const std::string& /*value*/) {
  pti_metrics_scope_record_metadata_t metadata{._struct_size = sizeof metadata};
  std::size_t buffers = 0;
  check(ptiMetricsScopeStopCollection(scope));
  check(ptiMetricsScopeGetMetricsMetadata(scope, &metadata));
  check(ptiMetricsScopeGetCollectionBuffersCount(scope, &buffers));
  for (std::size_t index = 0; index < buffers; ++index) {
    void* buffer = nullptr;
    std::size_t size = 0;
    std::size_t count = 0;
    check(ptiMetricsScopeGetCollectionBuffer(scope, index, &buffer, &size));
    check(ptiMetricsScopeQueryMetricsBufferSize(scope, buffer, &size, &count));
    std::vector<pti_metrics_scope_record_t> records(1 +
                                                    (size / sizeof(pti_metrics_scope_record_t)));
    check(ptiMetricsScopeCalculateMetrics(scope, buffer, records.data(), size, &count));
    for (const auto& record : std::span(records).first(count)) {
      print("metric", index, record._kernel_name, metadata._metric_units[0],
            record._metrics_values[0].ui64 > 0);
    }
  }
  check(ptiMetricsScopeDisable(scope));
}

void show_devices(const std::string& /*value*/) {
  for (const sycl::device& device : devices()) print(device.get_info<sycl::info::device::name>());
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  constexpr auto ids = PTI_VIEW_EXTERNAL_KIND_CUSTOM_0;
  constexpr auto core = PTI_API_CLASS_GPU_OPERATION_CORE;
  client::run(
      {argv, argv + argc},
      {{"callbacks", [](auto&) { check(ptiViewSetCallbacks(give_buffer, take_buffer)); }},
       {"enable", [](auto& view) { check(ptiViewEnable(view_named(view))); }},
       {"disable", [](auto& view) { check(ptiViewDisable(view_named(view))); }},
       {"core", [](auto&) { check(ptiViewEnableRuntimeApiClass(1, core, PTI_API_GROUP_ALL)); }},
       {"flush", [](auto&) { check(ptiFlushAllViews()); }},
       {"push", [](auto& id) { check(ptiViewPushExternalCorrelationId(ids, std::stoul(id))); }},
       {"pop", [](auto&) { check(ptiViewPopExternalCorrelationId(ids, nullptr)); }},
       {"size", [](auto& bytes) { buffer_size = std::stoul(bytes); }},
       {"smallest", [](auto&) { buffer_size = sizeof(pti_view_record_memory_copy_p2p); }},
       {"buffers", [](auto&) { shows_buffers = true; }},
       {"measure", start_measuring},
       {"metrics", show_metrics},
       {"devices", show_devices}});
}
