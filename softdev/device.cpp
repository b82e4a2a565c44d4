// Makes the runtime PyTorch's PrivateUse1 device, on which torch.Stream, torch.Event,
// torch.accelerator and pinned memory then work.

#include <chrono>

#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "ops/storage.hpp"
#include "runtime/api.hpp"
#include "runtime/memory.hpp"
#include "runtime/stream_pool.hpp"
#include "tracing/tracer.hpp"

namespace softdev {
namespace {

c10::Stream torch_stream(c10::Device device, int id) {
  return c10::Stream(c10::Stream::UNSAFE, soft_device(checked_device(device.index())), id);
}

Stream& own_stream(const c10::Stream& stream) {
  return stream_by_id(stream.device_index(), stream.id());
}

/// PyTorch holds a null handle until the event is first recorded.
const Event* own_event(void* handle) { return static_cast<const Event*>(handle); }

class DeviceGuard final : public c10::impl::DeviceGuardImplInterface {
 public:
  c10::DeviceType type() const override { return soft_type; }
  c10::DeviceIndex deviceCount() const noexcept override { return device_count; }
  c10::Device getDevice() const override { return soft_device(current_device()); }
  void setDevice(c10::Device device) const override { set_current_device(device.index()); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { setDevice(device); }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device previous = getDevice();
    setDevice(device);
    return previous;
  }
  void synchronizeDevice(c10::DeviceIndex index) const override {
    synchronize_device(checked_device(index));
  }

  c10::Stream getStream(c10::Device device) const override {
    return torch_stream(device, current_stream_id(device.index()));
  }
  c10::Stream getDefaultStream(c10::Device device) const override {
    return torch_stream(device, default_stream_id);
  }
  c10::Stream getNewStream(c10::Device device, int /*priority*/) const override {
    return torch_stream(device, next_pool_stream_id(device.index()));
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*urgent*/) const override {
    return getNewStream(device, 0);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    const c10::Stream previous = getStream(stream.device());
    set_current_stream_id(stream.device_index(), stream.id());
    return previous;
  }
  bool queryStream(const c10::Stream& stream) const override {
    return own_stream(stream).reached(own_stream(stream).last_ticket());
  }
  void synchronizeStream(const c10::Stream& stream) const override {
    synchronize_stream(own_stream(stream));
  }
  // NOLINTNEXTLINE(*-override): PyTorch 2.11 has no such method.
  bool isStreamCapturing(const c10::Stream& stream) const {
    return capturing_graph(own_stream(stream)) != nullptr;
  }

  void record(void** handle, const c10::Stream& stream, c10::DeviceIndex /*index*/,
              c10::EventFlag /*flag*/) const override {
    Stream& target = own_stream(stream);
    if (*handle == nullptr) *handle = new Event;
    record_event(*static_cast<Event*>(*handle), target);
  }
  void destroyEvent(void* handle, c10::DeviceIndex /*index*/) const noexcept override {
    delete own_event(handle);
  }
  void block(void* handle, const c10::Stream& stream) const override {
    if (handle != nullptr) wait_for_event(own_stream(stream), *own_event(handle));
  }
  bool queryEvent(void* handle) const override {
    return handle == nullptr || query_event(*own_event(handle));
  }
  void synchronizeEvent(void* handle) const override {
    if (handle != nullptr) synchronize_event(*own_event(handle));
  }
  double elapsedTime(void* start, void* end, c10::DeviceIndex /*index*/) const override {
    TORCH_CHECK(start != nullptr && end != nullptr && queryEvent(start) && queryEvent(end),
                "both events must have completed");
    const auto elapsed = *own_event(end)->reached_at - *own_event(start)->reached_at;
    return std::chrono::duration<double, std::milli>(elapsed).count();
  }
};

class Hooks final : public at::PrivateUse1HooksInterface {
 public:
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex /*index*/) const override { return true; }
  c10::DeviceIndex deviceCount() const override { return device_count; }
  c10::DeviceIndex getCurrentDevice() const override {
    return soft_device(current_device()).index();
  }
  void setCurrentDevice(c10::DeviceIndex index) const override { set_current_device(index); }
  c10::DeviceIndex exchangeDevice(c10::DeviceIndex index) const override {
    const c10::DeviceIndex previous = getCurrentDevice();
    setCurrentDevice(index);
    return previous;
  }
  c10::DeviceIndex maybeExchangeDevice(c10::DeviceIndex index) const override {
    return exchangeDevice(index);
  }
  at::Device getDeviceFromPtr(void* /*data*/) const override {
    return soft_device(current_device());
  }

  bool isPinnedPtr(const void* data) const override { return is_pinned(data); }
  c10::Allocator* getPinnedMemoryAllocator() const override { return &pinned_allocator(); }
  void resizePrivateUse1Bytes(const c10::Storage& storage, std::size_t bytes) const override {
    resize_storage(storage, bytes);
  }
};

[[gnu::constructor]] void register_device() {
  c10::SetAllocator(soft_type, &device_allocator());
  c10::impl::registerDeviceGuard(soft_type, new DeviceGuard);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
}

}  // namespace
}  // namespace softdev
