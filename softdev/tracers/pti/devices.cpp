// The parts of the SYCL runtime that describe devices: one Level Zero platform, with its GPUs.

#include <string>
#include <vector>

#pragma GCC visibility push(default)
#include <sycl/sycl.hpp>
#pragma GCC visibility pop

#include "tracers/entry.hpp"
#include "tracers/pti/sdk.hpp"

namespace sycl::inline _V1 {  // NOLINT(bugprone-reserved-identifier)

/// The headers leave this class to the runtime.
class detail::device_impl {  // NOLINT(readability-identifier-naming)
 public:
  int index;
};

namespace {

/// A device has no constructor to which its index could be passed.
thread_local int next_device = 0;

}  // namespace

// A raw pointer in some versions, and a shared one in others.
device::device() {
  static const auto* const all = [] {
    auto* const made = new std::vector<decltype(impl)>;
    for (int index = 0; index < softdev::device_count; ++index) {
      made->emplace_back(new detail::device_impl{index});
    }
    return made;
  }();
  impl = all->at(static_cast<std::size_t>(next_device));
  next_device = (next_device + 1) % softdev::device_count;
}

platform::platform() = default;

// NOLINTBEGIN(readability-convert-member-functions-to-static)

std::vector<platform> platform::get_platforms() { return std::vector<platform>(1); }

backend platform::get_backend() const noexcept { return backend::ext_oneapi_level_zero; }

std::vector<device> platform::get_devices(info::device_type type) const {
  const bool wants_gpus = type == info::device_type::all || type == info::device_type::gpu;
  next_device = 0;
  return std::vector<device>(wants_gpus ? softdev::device_count : 0);
}

bool device::is_gpu() const { return true; }

bool device::has(aspect Aspect) const {  // NOLINT(readability-identifier-naming)
  return Aspect == aspect::gpu || Aspect == aspect::ext_intel_device_info_uuid;
}

// NOLINTEND(readability-convert-member-functions-to-static)

#define DEVICE_INFO(Query, ...)                                                             \
  template <>                                                                               \
  detail::ABINeutralT_t<typename Query::return_type> device::get_info_impl<Query>() const { \
    return detail::ABINeutralT_t<typename Query::return_type>(__VA_ARGS__);                 \
  }

DEVICE_INFO(info::device::name, softdev::simulated_device_name("XPU"))
DEVICE_INFO(info::device::vendor, "tracevet")
DEVICE_INFO(info::device::driver_version, "1.0")
DEVICE_INFO(info::device::global_mem_size, 16ULL << 30)
DEVICE_INFO(info::device::max_mem_alloc_size, 4ULL << 30)
DEVICE_INFO(info::device::local_mem_size, 64ULL << 10)
DEVICE_INFO(info::device::max_compute_units, 1)
DEVICE_INFO(info::device::max_work_group_size, 1024)
DEVICE_INFO(info::device::max_clock_frequency, 1000)
DEVICE_INFO(ext::intel::info::device::uuid, softdev::xpu::uuid_of(impl->index))

#undef DEVICE_INFO

}  // namespace sycl::inline _V1
