#include "runtime/memory.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <new>
#include <set>

#include <c10/core/CachingDeviceAllocator.h>

#include "runtime/stream_pool.hpp"
#include "tracing/process_mutex.hpp"
#include "tracing/tracer.hpp"

namespace softdev {
namespace {

constexpr std::align_val_t block_alignment{64};  // As on the CPU, whose kernels run on it.

thread_local int shapes_only_depth = 0;

struct Usage {
  c10::CachingAllocator::Stat allocated;   ///< Under the process mutex.
  std::atomic<std::int64_t> reserved = 0;  ///< Also counts what only queued work still holds.
};

Usage& usage_of(int device) {
  static std::array<Usage, device_count> usages;
  return usages.at(checked_device(device));
}

// Under the process mutex. Never destroyed: tensors are freed during static destruction too.
std::set<const void*>& pinned_addresses() {
  static auto* const addresses = new std::set<const void*>;
  return *addresses;
}

enum class Owner : std::uint8_t { device, pinned, other };

/// The context of a DataPtr: one share in a block of memory.
struct Share {
  std::shared_ptr<void> block;
  Owner owner = Owner::other;
  std::int64_t size = 0;
  int device = 0;
};

/// The lock spans the report, so that events are in the order of their running totals.
void account(void* address, std::int64_t change, int device) {
  Usage& usage = usage_of(device);
  const std::scoped_lock lock(process_mutex());
  if (change > 0) {
    usage.allocated.increase(change);
  } else {
    usage.allocated.decrease(-change);
  }
  c10::reportMemoryUsageToProfiler(address, change, usage.allocated.current, usage.reserved,
                                   soft_device(device));
}

void release_share(void* context) {
  const std::unique_ptr<Share> share(static_cast<Share*>(context));
  if (share->owner == Owner::device) account(share->block.get(), -share->size, share->device);
  if (share->owner == Owner::pinned) {
    const std::scoped_lock lock(process_mutex());
    pinned_addresses().erase(share->block.get());
  }
}

c10::DataPtr to_data_ptr(Share share, c10::Device device) {
  void* const address = share.block.get();
  return {address, new Share(std::move(share)), release_share, device};
}

/// `reserved` is how much of it counts as the current device's.
std::shared_ptr<void> new_block(std::size_t size, std::int64_t reserved) {
  void* const address = ::operator new(size, block_alignment);
  Usage& usage = usage_of(current_device());
  usage.reserved += reserved;
  return {address, [&usage, reserved](void* block) {
            ::operator delete(block, block_alignment);
            usage.reserved -= reserved;
          }};
}

class DeviceAllocator final : public c10::DeviceAllocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    const int device = current_device();
    if (bytes == 0 || ShapesOnly::active()) return {nullptr, soft_device(device)};
    const auto size = static_cast<std::int64_t>(bytes);
    auto block = new_block(bytes, size);
    account(block.get(), size, device);
    return to_data_ptr({std::move(block), Owner::device, size, device}, soft_device(device));
  }

  void copy_data(void* target, const void* source, std::size_t bytes) const override {
    drain_streams();
    default_copy_data(target, source, bytes);
  }

  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex index) override {
    const std::scoped_lock lock(process_mutex());
    c10::CachingDeviceAllocator::DeviceStats stats;
    stats.allocated_bytes.front() = usage_of(index).allocated;
    stats.reserved_bytes.front().current = usage_of(index).reserved;
    return stats;
  }

  void resetAccumulatedStats(c10::DeviceIndex index) override {
    const std::scoped_lock lock(process_mutex());
    usage_of(index).allocated.reset_accumulated();
  }

  void resetPeakStats(c10::DeviceIndex index) override {
    const std::scoped_lock lock(process_mutex());
    usage_of(index).allocated.reset_peak();
  }

  // Nothing is cached, and work holds its own shares, so these have nothing to do.
  bool initialized() override { return true; }
  void emptyCache(c10::MempoolId_t /*pool*/) override {}
  void recordStream(const c10::DataPtr& /*data*/, c10::Stream /*stream*/) override {}
};

class HostAllocator final : public c10::Allocator {
 public:
  explicit HostAllocator(Owner owner) : owner_(owner) {}

  c10::DataPtr allocate(std::size_t bytes) override {
    auto block = new_block(bytes, 0);
    if (owner_ == Owner::pinned) {
      const std::scoped_lock lock(process_mutex());
      pinned_addresses().insert(block.get());
    }
    return to_data_ptr({std::move(block), owner_}, c10::kCPU);
  }

  void copy_data(void* target, const void* source, std::size_t bytes) const override {
    default_copy_data(target, source, bytes);
  }

 private:
  Owner owner_;
};

}  // namespace

c10::Allocator& device_allocator() {
  static auto* const allocator = new DeviceAllocator;
  return *allocator;
}

c10::Allocator& pinned_allocator() {
  static auto* const allocator = new HostAllocator(Owner::pinned);
  return *allocator;
}

c10::Allocator& staging_allocator() {
  static auto* const allocator = new HostAllocator(Owner::other);
  return *allocator;
}

bool is_pinned(const void* base_address) {
  const std::scoped_lock lock(process_mutex());
  return pinned_addresses().contains(base_address);
}

c10::DataPtr share_with_host(const c10::DataPtr& data) {
  const auto* share = data.cast_context<Share>(release_share);
  if (share == nullptr) return {data.get(), c10::kCPU};
  return to_data_ptr({.block = share->block}, c10::kCPU);
}

ShapesOnly::ShapesOnly() { ++shapes_only_depth; }
ShapesOnly::~ShapesOnly() { --shapes_only_depth; }
bool ShapesOnly::active() { return shapes_only_depth > 0; }

}  // namespace softdev
