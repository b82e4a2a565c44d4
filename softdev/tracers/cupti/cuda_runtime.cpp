// The part of the CUDA runtime that Kineto calls itself.

#include <array>
#include <exception>
#include <string>

#include "tracers/cupti/devices.hpp"
#include "tracers/cupti/state.hpp"
#include "tracers/entry.hpp"

namespace softdev {
namespace {

/// Near the limits of compute capability 8.6, from which Kineto works out a kernel's occupancy.
/// No two are alike, and the devices differ in size.
cudaDeviceProp make_properties(int device) {
  cudaDeviceProp properties{};
  simulated_device_name("CUDA").copy(std::data(properties.name), sizeof(properties.name) - 1);
  properties.totalGlobalMem = static_cast<std::size_t>(16 + (8 * device)) << 30U;
  properties.major = 8;
  properties.minor = 6;
  properties.multiProcessorCount = 44 + (28 * device);
  properties.warpSize = 32;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiProcessor = 1536;
  properties.regsPerBlock = 32'768;
  properties.regsPerMultiprocessor = 65'536;
  properties.sharedMemPerBlock = 49'152;
  properties.sharedMemPerBlockOptin = 101'376;
  properties.sharedMemPerMultiprocessor = 102'400;
  properties.reservedSharedMemPerBlock = 1024;
  return properties;
}

}  // namespace

const cudaDeviceProp& properties_of(int device) {
  static const std::array<cudaDeviceProp, device_count> all{make_properties(0), make_properties(1)};
  return all.at(device);
}

}  // namespace softdev

using namespace softdev;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*)
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  *count = device_count;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (device < 0 || device >= device_count) return cudaErrorInvalidDevice;
  *properties = properties_of(device);
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = driver_version;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  try {
    cupti().runtime.synchronize_device();
    return cudaSuccess;
  } catch (const std::exception&) {
    return cudaErrorLaunchFailure;
  }
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-*)
