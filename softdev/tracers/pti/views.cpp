#include "tracers/pti/views.hpp"

#include <atomic>
#include <vector>

#include "tracers/faults.hpp"
#include "tracers/pti/buffers.hpp"

namespace softdev::xpu {
namespace {

enum class RuntimeCalls : std::uint8_t { all, core, none };

std::atomic<std::uint32_t> enabled_views = 0;  // One bit each.
std::atomic<RuntimeCalls> runtime_calls = RuntimeCalls::all;

constexpr std::uint32_t bit_of(pti_view_kind view) { return 1U << view; }

bool is_view(pti_view_kind view) {
  return view > PTI_VIEW_INVALID && view <= PTI_VIEW_COMMUNICATION && view != PTI_VIEW_RESERVED;
}

/// They outlast a recording: an id that the tool does not pop marks all later calls.
std::vector<std::uint64_t>& pushed_ids(pti_view_external_kind kind) {
  thread_local std::array<std::vector<std::uint64_t>, external_kind_count> stacks;
  return stacks.at(kind);
}

}  // namespace

bool is_enabled(pti_view_kind view) {
  if (view == PTI_VIEW_RUNTIME_API && runtime_calls == RuntimeCalls::none) return false;
  return (enabled_views & bit_of(view)) != 0;
}

bool is_any_view_enabled() { return enabled_views != 0; }

bool wants_only_core_calls() { return runtime_calls == RuntimeCalls::core; }

std::uint64_t innermost_id(pti_view_external_kind kind) {
  const auto& ids = pushed_ids(kind);
  return ids.empty() ? 0 : ids.back();
}

#pragma GCC visibility push(default)
extern "C" {

pti_result ptiViewEnable(pti_view_kind view_kind) {
  if (!buffers().has_callbacks()) return PTI_ERROR_NO_CALLBACKS_SET;
  if (view_kind == PTI_VIEW_DEVICE_CPU_KERNEL) return PTI_ERROR_NOT_IMPLEMENTED;
  if (!is_view(view_kind)) return PTI_ERROR_BAD_ARGUMENT;
  const std::uint32_t before = enabled_views.fetch_or(bit_of(view_kind));
  if (view_kind == PTI_VIEW_RUNTIME_API && (before & bit_of(view_kind)) == 0) {
    runtime_calls = RuntimeCalls::all;
  }
  if (before == 0) recording_starts();
  return PTI_SUCCESS;
}

pti_result ptiViewDisable(pti_view_kind view_kind) {
  if (!is_view(view_kind)) return PTI_ERROR_BAD_ARGUMENT;
  if (enabled_views.fetch_and(~bit_of(view_kind)) == bit_of(view_kind)) recording_stops();
  return PTI_SUCCESS;
}

/// The first choice turns off every call that it does not name. The runtime has one class of calls.
pti_result ptiViewEnableRuntimeApiClass(uint32_t enable, pti_api_class api_class,
                                        pti_api_group_id group) {
  if (group != PTI_API_GROUP_SYCL && group != PTI_API_GROUP_ALL) return PTI_ERROR_BAD_ARGUMENT;
  if (api_class == PTI_API_CLASS_GPU_OPERATION_CORE || api_class == PTI_API_CLASS_ALL) {
    runtime_calls = enable == 0 ? RuntimeCalls::none : RuntimeCalls::core;
  } else if (runtime_calls == RuntimeCalls::all) {
    runtime_calls = RuntimeCalls::none;
  }
  return PTI_SUCCESS;
}

pti_result ptiViewPushExternalCorrelationId(pti_view_external_kind external_kind,
                                            uint64_t external_id) {
  pushed_ids(external_kind).push_back(external_id);
  return PTI_SUCCESS;
}

pti_result ptiViewPopExternalCorrelationId(pti_view_external_kind external_kind,
                                           uint64_t* p_external_id) {
  auto& ids = pushed_ids(external_kind);
  if (ids.empty()) return PTI_ERROR_EXTERNAL_ID_QUEUE_EMPTY;
  if (p_external_id != nullptr) *p_external_id = ids.back();
  ids.pop_back();
  return PTI_SUCCESS;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev::xpu
