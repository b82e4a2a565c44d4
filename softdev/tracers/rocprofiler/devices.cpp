// The devices, as HIP and rocprofiler-sdk each describe them.

#include <array>
#include <string>

#include "tracers/entry.hpp"
#include "tracers/journal.hpp"
#include "tracers/rocprofiler/contexts.hpp"

namespace softdev::rocm {
namespace {

/// A driver may be newer than the runtime.
constexpr int driver_version = HIP_VERSION + 1;

/// No two numbers are alike, and the devices differ in size.
hipDeviceProp_t properties_of(int device) {
  hipDeviceProp_t properties{};
  simulated_device_name("ROCm").copy(properties.name, sizeof properties.name - 1);
  properties.totalGlobalMem = static_cast<std::size_t>(16 + (8 * device)) << 30;
  properties.sharedMemPerBlock = 48 << 10;
  properties.maxSharedMemoryPerMultiProcessor = 160 << 10;
  properties.regsPerBlock = 64 << 10;
  properties.warpSize = 64;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiProcessor = 2048;
  properties.multiProcessorCount = 44 + (28 * device);
  properties.major = 9;
  properties.minor = 4;
  return properties;
}

/// A node counts among all agents, and `logical_node_type_id` among those of its type.
rocprofiler_agent_v0_t describe_agent(int node) {
  static const auto* const gpu_name = new std::string(simulated_device_name("ROCm"));
  const bool is_host = node == 0;
  return {.size = sizeof(rocprofiler_agent_v0_t),
          .id = is_host ? host_agent : agent_of(node - 1),
          .type = is_host ? ROCPROFILER_AGENT_TYPE_CPU : ROCPROFILER_AGENT_TYPE_GPU,
          .name = is_host ? "CPU" : gpu_name->c_str(),
          .node_id = static_cast<std::uint32_t>(node),
          .logical_node_id = node,
          .logical_node_type_id = is_host ? 0 : node - 1};
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

rocprofiler_status_t rocprofiler_query_available_agents(
    rocprofiler_agent_version_t version, rocprofiler_query_available_agents_cb_t callback,
    size_t agent_size, void* user_data) {
  if (version != ROCPROFILER_AGENT_INFO_VERSION_0) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  if (agent_size > sizeof(rocprofiler_agent_v0_t)) return ROCPROFILER_STATUS_ERROR_INCOMPATIBLE_ABI;
  std::array<rocprofiler_agent_v0_t, 1 + device_count> agents{};
  std::array<const void*, agents.size()> pointers{};
  for (int node = 0; node <= device_count; ++node) {
    pointers.at(node) = &(agents.at(node) = describe_agent(node));
  }
  return callback(version, pointers.data(), pointers.size(), user_data);
}

hipError_t hipGetDeviceCount(int* count) {
  start_hip();
  *count = device_count;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* prop, int device) {
  start_hip();
  if (device < 0 || device >= device_count) return hipErrorInvalidDevice;
  *prop = properties_of(device);
  return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int* version) {
  *version = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipDriverGetVersion(int* version) {
  *version = driver_version;
  return hipSuccess;
}

const char* hipGetErrorString(hipError_t error) {
  return error == hipSuccess ? "no error" : "invalid device ordinal";  // The only one here.
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev::rocm

void softdev::journal_machine() {
  Entry("library")
      .set_json("sdk", std::to_string(ROCPROFILER_VERSION_MAJOR) + '.' +
                           std::to_string(ROCPROFILER_VERSION_MINOR))
      .set("runtime", HIP_VERSION)
      .set("driver", rocm::driver_version)
      .write();
  for (int index = 0; index < device_count; ++index) {
    const hipDeviceProp_t device = rocm::properties_of(index);
    Entry entry("device", std::data(device.name));
#define FIELD(name) entry.set(#name, device.name)
    FIELD(totalGlobalMem);
    FIELD(major);
    FIELD(minor);
    FIELD(multiProcessorCount);
    FIELD(warpSize);
    FIELD(maxThreadsPerBlock);
    FIELD(maxThreadsPerMultiProcessor);
    FIELD(regsPerBlock);
    FIELD(sharedMemPerBlock);
    FIELD(maxSharedMemoryPerMultiProcessor);
#undef FIELD
    entry.set("device", index).write();
  }
}
