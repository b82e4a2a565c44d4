#include "tracers/rocprofiler/contexts.hpp"

#include <cstdlib>
#include <mutex>
#include <utility>

#include <dlfcn.h>

#include "tracers/faults.hpp"

namespace softdev::rocm {
namespace {

/// The values of `rocprofiler_is_initialized`.
enum class Stage : std::int8_t { configuring = -1, waiting = 0, locked = 1 };

struct Registry {
  std::atomic<Stage> stage = Stage::waiting;
  rocprofiler_client_id_t client{.size = sizeof client, .name = nullptr, .handle = 1};
  rocprofiler_tool_configure_result_t tool{};
  std::deque<Context> contexts;
  std::deque<Buffer> buffers;
};

/// Never destroyed: tools stop their contexts as the process exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

bool is_locked() { return registry().stage != Stage::configuring; }

/// Handles count from 1.
template <typename Item>
Item* find(std::deque<Item>& items, std::uint64_t handle) {
  return handle >= 1 && handle <= items.size() ? &items[handle - 1] : nullptr;
}

void finalize_tool() {
  for (Context& context : registry().contexts) context.active = false;
  rocprofiler_tool_configure_result_t& tool = registry().tool;
  if (const auto finalize = std::exchange(tool.finalize, nullptr)) finalize(tool.tool_data);
}

void configure_tool(rocprofiler_configure_func_t configure) {
  Registry& all = registry();
  (void)std::atexit(finalize_tool);  // First, so it runs after the tool's statics are destroyed.
  const auto* tool = configure(ROCPROFILER_VERSION, ROCPROFILER_VERSION_STRING, 0, &all.client);
  if (tool == nullptr) return;
  all.tool = *tool;
  if (tool->initialize != nullptr) {
    tool->initialize([](rocprofiler_client_id_t) { finalize_tool(); }, tool->tool_data);
  }
}

/// Only the first call has any effect.
void register_tool(rocprofiler_configure_func_t configure) {
  static std::once_flag once;
  std::call_once(once, [&] {
    registry().stage = Stage::configuring;
    if (configure != nullptr) configure_tool(configure);
    registry().stage = Stage::locked;
  });
}

template <typename Kind, typename Service>
rocprofiler_status_t add_service(rocprofiler_context_id_t id,
                                 std::map<Kind, Service> Context::* services, Kind kind,
                                 Service service) {
  if (is_locked()) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  Context* context = find(registry().contexts, id.handle);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  const bool is_new = (context->*services).emplace(kind, std::move(service)).second;
  return is_new ? ROCPROFILER_STATUS_SUCCESS : ROCPROFILER_STATUS_ERROR_SERVICE_ALREADY_CONFIGURED;
}

rocprofiler_status_t set_active(rocprofiler_context_id_t id, bool active) {
  Context* context = find(registry().contexts, id.handle);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  if (context->active.exchange(active) != active && context->traces()) {
    active ? recording_starts() : recording_stops();
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

}  // namespace

void Context::call_back(rocprofiler_callback_tracing_record_t record,
                        rocprofiler_user_data_t& data) const {
  if (!wants(record.kind, record.operation)) return;
  record.context_id = id;
  const CallbackService& service = callbacks.at(record.kind);
  service.callback(record, &data, service.data);
}

void start_hip() {
  if (registry().stage != Stage::waiting) return;
  void* const found = dlsym(RTLD_DEFAULT, "rocprofiler_configure");
  register_tool(reinterpret_cast<rocprofiler_configure_func_t>(found));
}

const std::deque<Context>& contexts() { return registry().contexts; }

#pragma GCC visibility push(default)
extern "C" {

rocprofiler_status_t rocprofiler_is_initialized(int* status) {
  *status = static_cast<int>(registry().stage.load());
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_force_configure(rocprofiler_configure_func_t configure_func) {
  if (registry().stage != Stage::waiting) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  register_tool(configure_func);
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_create_context(rocprofiler_context_id_t* context_id) {
  std::deque<Context>& all = registry().contexts;
  if (context_id->handle != 0) return ROCPROFILER_STATUS_ERROR_CONTEXT_ID_NOT_ZERO;
  if (is_locked()) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  if (all.size() == most_contexts) return ROCPROFILER_STATUS_ERROR_CONTEXT_ERROR;
  context_id->handle = all.size() + 1;
  all.emplace_back().id = *context_id;
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_context_is_valid(rocprofiler_context_id_t context_id,
                                                  int* status) {
  *status = find(registry().contexts, context_id.handle) == nullptr ? 0 : 1;
  return *status == 0 ? ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND : ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_start_context(rocprofiler_context_id_t context_id) {
  return set_active(context_id, true);
}

rocprofiler_status_t rocprofiler_stop_context(rocprofiler_context_id_t context_id) {
  return set_active(context_id, false);
}

rocprofiler_status_t rocprofiler_create_buffer(rocprofiler_context_id_t context, size_t size,
                                               size_t watermark, rocprofiler_buffer_policy_t policy,
                                               rocprofiler_buffer_tracing_cb_t callback,
                                               void* callback_data,
                                               rocprofiler_buffer_id_t* buffer_id) {
  if (is_locked()) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  buffer_id->handle = registry().buffers.size() + 1;
  registry().buffers.emplace_back(
      Buffer::Settings{context, *buffer_id, size, watermark, policy, callback, callback_data});
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_flush_buffer(rocprofiler_buffer_id_t buffer_id) {
  Buffer* buffer = find(registry().buffers, buffer_id.handle);
  if (buffer == nullptr) return ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  buffer->flush();
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_configure_callback_tracing_service(
    rocprofiler_context_id_t context_id, rocprofiler_callback_tracing_kind_t kind,
    const Operation* operations, size_t operations_count,
    rocprofiler_callback_tracing_cb_t callback, void* callback_args) {
  return add_service(context_id, &Context::callbacks, kind,
                     {{{operations, operations + operations_count}}, callback, callback_args});
}

rocprofiler_status_t rocprofiler_configure_buffer_tracing_service(
    rocprofiler_context_id_t context_id, rocprofiler_buffer_tracing_kind_t kind,
    const Operation* operations, size_t operations_count, rocprofiler_buffer_id_t buffer_id) {
  Buffer* buffer = find(registry().buffers, buffer_id.handle);
  if (buffer == nullptr) return ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  return add_service(context_id, &Context::buffers, kind,
                     {{{operations, operations + operations_count}}, buffer});
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev::rocm
