// A tool that uses rocprofiler-sdk as Kineto does.

#include <set>
#include <string_view>
#include <vector>

#include "script.hpp"
#include "tracers/rocprofiler/sdk.hpp"

namespace {

using client::print;
using Callback = rocprofiler_callback_tracing_record_t;
constexpr auto hip_calls = ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API;

struct Tool {
  rocprofiler_context_id_t symbols{};
  rocprofiler_context_id_t tracing{};
  rocprofiler_buffer_id_t buffer{};
  std::map<std::uint64_t, std::string> kernels;
  std::map<std::uint64_t, std::string> agents;
  std::vector<rocprofiler_tracing_operation_t> operations;

  // Steps set these before it registers.
  std::set<std::string, std::less<>> ignored_calls{"hipGetDevice"};
  std::size_t size = 1 << 20;
  std::size_t watermark = 1 << 20;
  rocprofiler_buffer_policy_t policy = ROCPROFILER_BUFFER_POLICY_LOSSLESS;
  bool shows_arguments = false;
  bool shows_finalizing = false;
};

Tool& tool() {
  static auto* const instance = new Tool;
  return *instance;
}

std::string_view name_of(rocprofiler_tracing_operation_t operation) {
  const char* name = "";
  rocprofiler_query_callback_tracing_kind_operation_name(hip_calls, operation, &name, nullptr);
  return name;
}

void on_symbol(Callback record, rocprofiler_user_data_t* /*user*/, void* /*data*/) {
  using Symbol = rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t;
  const auto& symbol = *static_cast<Symbol*>(record.payload);
  tool().kernels[symbol.kernel_id] = symbol.kernel_name;
}

void on_call(Callback record, rocprofiler_user_data_t* user, void* /*data*/) {
  if (record.phase == ROCPROFILER_CALLBACK_PHASE_ENTER) {
    user->value = record.correlation_id.internal;
    return;
  }
  print("call", name_of(record.operation), user->value);
  if (!tool().shows_arguments) return;
  const auto show = [](auto, auto, auto, auto, auto, auto, const char* name, const char* text, auto,
                       auto) {
    print("argument", name, text);
    return 0;
  };
  rocprofiler_iterate_callback_tracing_kind_operation_args(record, show, 1, nullptr);
}

void on_buffer(rocprofiler_context_id_t /*context*/, rocprofiler_buffer_id_t /*buffer*/,
               rocprofiler_record_header_t** headers, std::size_t count, void* /*data*/,
               std::uint64_t dropped) {
  if (dropped > 0) print("dropped", dropped);
  for (const auto* header : std::span(headers, count)) {
    if (header->kind == ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH) {
      const auto& kernel =
          *static_cast<rocprofiler_buffer_tracing_kernel_dispatch_record_t*>(header->payload);
      print("kernel", tool().kernels.at(kernel.dispatch_info.kernel_id),
            kernel.correlation_id.internal, tool().agents.at(kernel.dispatch_info.agent_id.handle));
    } else {
      const auto& copy =
          *static_cast<rocprofiler_buffer_tracing_memory_copy_record_t*>(header->payload);
      print("copy", copy.bytes, copy.correlation_id.internal,
            tool().agents.at(copy.src_agent_id.handle), tool().agents.at(copy.dst_agent_id.handle));
    }
  }
}

rocprofiler_status_t on_agents(rocprofiler_agent_version_t /*version*/, const void** agents,
                               std::size_t count, void* /*data*/) {
  for (const void* each : std::span(agents, count)) {
    const auto& agent = *static_cast<const rocprofiler_agent_v0_t*>(each);
    tool().agents[agent.id.handle] = (agent.type == ROCPROFILER_AGENT_TYPE_GPU ? "gpu" : "cpu") +
                                     std::to_string(agent.logical_node_type_id) + "/node" +
                                     std::to_string(agent.logical_node_id);
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

int initialize(rocprofiler_client_finalize_t /*finalize*/, void* /*data*/) {
  Tool& self = tool();
  rocprofiler_query_available_agents(ROCPROFILER_AGENT_INFO_VERSION_0, on_agents,
                                     sizeof(rocprofiler_agent_v0_t), nullptr);
  rocprofiler_create_context(&self.symbols);
  rocprofiler_configure_callback_tracing_service(
      self.symbols, ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT, nullptr, 0, on_symbol, nullptr);
  rocprofiler_start_context(self.symbols);

  const auto choose = [](auto /*kind*/, auto operation, auto /*data*/) {
    if (!tool().ignored_calls.contains(name_of(operation))) tool().operations.push_back(operation);
    return 0;
  };
  rocprofiler_iterate_callback_tracing_kind_operations(hip_calls, choose, nullptr);
  rocprofiler_create_context(&self.tracing);
  rocprofiler_configure_callback_tracing_service(self.tracing, hip_calls, self.operations.data(),
                                                 self.operations.size(), on_call, nullptr);
  rocprofiler_create_buffer(self.tracing, self.size, self.watermark, self.policy, on_buffer,
                            nullptr, &self.buffer);
  for (const auto kind :
       {ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH, ROCPROFILER_BUFFER_TRACING_MEMORY_COPY}) {
    rocprofiler_configure_buffer_tracing_service(self.tracing, kind, nullptr, 0, self.buffer);
  }
  return 0;
}

rocprofiler_tool_configure_result_t* configure(std::uint32_t /*version*/, const char* /*runtime*/,
                                               std::uint32_t /*priority*/,
                                               rocprofiler_client_id_t* /*id*/) {
  const auto finalize = [](void* /*data*/) {
    if (tool().shows_finalizing) print("finalized");
  };
  static rocprofiler_tool_configure_result_t result{sizeof result, initialize, finalize, nullptr};
  return &result;
}

void show_refusal(rocprofiler_status_t status) {
  if (status == ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED) print("locked");
  if (status == ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND) print("no context");
}

std::size_t size_of_kernels(const std::string& count) {
  return std::stoul(count) * sizeof(rocprofiler_buffer_tracing_kernel_dispatch_record_t);
}

void show_devices(const std::string& /*value*/) {
  int count = 0;
  hipDeviceProp_t properties{};
  if (hipGetDeviceCount(&count) != hipSuccess) return;
  for (int index = 0; hipGetDeviceProperties(&properties, index) == hipSuccess; ++index) {
    print(index, "of", count, static_cast<const char*>(properties.name));
  }
}

}  // namespace

/// HIP finds a tool by this name, unless that is hidden in a library that was loaded locally.
extern "C" rocprofiler_tool_configure_result_t* rocprofiler_configure(
    std::uint32_t version, const char* runtime_version, std::uint32_t priority,
    rocprofiler_client_id_t* client_id) {
  return std::getenv("HIDDEN_TOOL") == nullptr
             ? configure(version, runtime_version, priority, client_id)
             : nullptr;
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  client::run({argv, argv + argc},
              {{"register", [](auto&) { show_refusal(rocprofiler_force_configure(configure)); }},
               {"start", [](auto&) { show_refusal(rocprofiler_start_context(tool().tracing)); }},
               {"stop", [](auto&) { rocprofiler_stop_context(tool().tracing); }},
               {"flush", [](auto&) { rocprofiler_flush_buffer(tool().buffer); }},
               {"new-context",
                [](auto&) { show_refusal(rocprofiler_create_context(&(tool().symbols = {}))); }},
               {"hip-sync", [](auto&) { (void)hipDeviceSynchronize(); }},
               {"devices", show_devices},
               {"ignore", [](auto& name) { tool().ignored_calls.insert(name); }},
               {"every-call", [](auto&) { tool().ignored_calls.clear(); }},
               {"size", [](auto& count) { tool().size = size_of_kernels(count); }},
               {"watermark", [](auto& count) { tool().watermark = size_of_kernels(count); }},
               {"discard", [](auto&) { tool().policy = ROCPROFILER_BUFFER_POLICY_DISCARD; }},
               {"arguments", [](auto&) { tool().shows_arguments = true; }},
               {"finalizing", [](auto&) { tool().shows_finalizing = true; }}});
}
