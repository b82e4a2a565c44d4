// The parts of the SYCL runtime that describe devices: one Level Zero platform, with its GPUs.

#include <string>
#include <vector>

#pragma GCC visibility push(default)
#include <sycl/sycl.hpp>
#pragma GCC visibility pop

#include "tracers/entry.hpp"
#include "tracers/journal.hpp"
#include "tracers/pti/sdk.hpp"

namespace softdev::xpu {
namespace {

/// No two numbers are alike, and the devices differ in size.
struct Properties {
  int index;
  const char* vendor = "tracevet";
  const char* driver_version = "1.3";
  std::uint64_t memory = static_cast<std::uint64_t>(16 + (8 * index)) << 30;
  std::uint64_t largest_allocation = 4ULL << 30;
  std::uint64_t local_memory = 64ULL << 10;
  int compute_units = 44 + (28 * index);
  int largest_work_group = 1024;
  int megahertz = 2000;
};

}  // namespace
}  // namespace softdev::xpu

void softdev::journal_machine() {
  Entry("library").set("pti", PTI_VERSION_STRING).write();
  for (int index = 0; index < device_count; ++index) {
    const xpu::Properties device{index};
    Entry entry("device", simulated_device_name("XPU"));
#define FIELD(name) entry.set(#name, device.name)
    FIELD(vendor);
    FIELD(driver_version);
    FIELD(memory);
    FIELD(largest_allocation);
    FIELD(local_memory);
    FIELD(compute_units);
    FIELD(largest_work_group);
    FIELD(megahertz);
#undef FIELD
    entry.set("device", index).write();
  }
}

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
DEVICE_INFO(info::device::vendor, softdev::xpu::Properties{impl->index}.vendor)
DEVICE_INFO(info::device::driver_version, softdev::xpu::Properties{impl->index}.driver_version)
DEVICE_INFO(info::device::global_mem_size, softdev::xpu::Properties{impl->index}.memory)
DEVICE_INFO(info::device::max_mem_alloc_size,
            softdev::xpu::Properties{impl->index}.largest_allocation)
DEVICE_INFO(info::device::local_mem_size, softdev::xpu::Properties{impl->index}.local_memory)
DEVICE_INFO(info::device::max_compute_units, softdev::xpu::Properties{impl->index}.compute_units)
DEVICE_INFO(info::device::max_work_group_size,
            softdev::xpu::Properties{impl->index}.largest_work_group)
DEVICE_INFO(info::device::max_clock_frequency, softdev::xpu::Properties{impl->index}.megahertz)
DEVICE_INFO(ext::intel::info::device::uuid, softdev::xpu::uuid_of(impl->index))

#undef DEVICE_INFO

}  // namespace sycl::inline _V1
