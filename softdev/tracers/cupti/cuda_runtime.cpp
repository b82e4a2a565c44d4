// The part of the CUDA runtime that Kineto calls itself.

#include <exception>
#include <string>

#include "tracers/cupti/state.hpp"
#include "tracers/entry.hpp"

using namespace softdev;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*)
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  *count = device_count;
  return cudaSuccess;
}

/// The limits of compute capability 8.0, from which Kineto works out a kernel's occupancy.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (device < 0 || device >= device_count) return cudaErrorInvalidDevice;
  *properties = {};
  simulated_device_name("CUDA").copy(std::data(properties->name), sizeof(properties->name) - 1);
  properties->totalGlobalMem = std::size_t{16} << 30U;
  properties->major = 8;
  properties->multiProcessorCount = 16;
  properties->warpSize = 32;
  properties->maxThreadsPerBlock = 1024;
  properties->maxThreadsPerMultiProcessor = 2048;
  properties->regsPerBlock = properties->regsPerMultiprocessor = 65'536;
  properties->sharedMemPerBlock = 49'152;
  properties->sharedMemPerBlockOptin = 166'912;
  properties->sharedMemPerMultiprocessor = 167'936;
  properties->reservedSharedMemPerBlock = 1024;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDA_VERSION;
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
