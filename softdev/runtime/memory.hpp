#pragma once

// Device, pinned and staging memory. All of it is host memory that queued work can keep alive, so
// freeing a tensor never waits for the device, and is safe whichever streams still use it.

#include <c10/core/Allocator.h>

namespace softdev {

constexpr c10::DeviceType soft_type = c10::DeviceType::PrivateUse1;
inline c10::Device soft_device(int index) {
  return {soft_type, static_cast<c10::DeviceIndex>(index)};
}

/// Allocates on the current device. Reports each allocation and free to the profiler, on the thread
/// that asked for it.
c10::Allocator& device_allocator();
c10::Allocator& pinned_allocator();
/// Host memory for the runtime's own use, which the profiler does not hear of.
c10::Allocator& staging_allocator();

bool is_pinned(const void* base_address);

/// The same bytes as CPU memory. They stay alive with the result if they came from an allocator
/// above; any others must outlive it.
c10::DataPtr share_with_host(const c10::DataPtr& data);

/// While one lives, this thread's new device tensors have a shape but no memory.
class ShapesOnly {
 public:
  ShapesOnly();
  ~ShapesOnly();
  ShapesOnly(const ShapesOnly&) = delete;
  ShapesOnly& operator=(const ShapesOnly&) = delete;

  static bool active();
};

}  // namespace softdev
