// Subscribing to CUPTI's callbacks, and detaching it.

#include <mutex>

#include "tracers/cupti/state.hpp"
#include "tracing/process_mutex.hpp"

namespace softdev {
namespace {

CUpti_SubscriberHandle subscriber_handle() {
  return reinterpret_cast<CUpti_SubscriberHandle>(&cupti().subscriber);
}

CUptiResult change_subscription(CUpti_SubscriberHandle handle, auto change) {
  const std::scoped_lock lock(process_mutex());
  if (handle != subscriber_handle() || cupti().subscriber.callback == nullptr) {
    return CUPTI_ERROR_INVALID_PARAMETER;
  }
  change(cupti().subscriber);
  return CUPTI_SUCCESS;
}

}  // namespace
}  // namespace softdev

using namespace softdev;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*)
extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* user_data) {
  if (handle == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  const std::scoped_lock lock(process_mutex());
  if (cupti().subscriber.callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  cupti().subscriber = {.callback = callback, .user_data = user_data};
  *handle = subscriber_handle();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
  return change_subscription(handle, [](Subscriber& subscriber) { subscriber = {}; });
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return change_subscription(
      handle, [&](Subscriber& subscriber) { subscriber.wanted.set(domain, id, enable != 0); });
}

CUptiResult cuptiEnableDomain(std::uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain) {
  return change_subscription(
      handle, [&](Subscriber& subscriber) { subscriber.wanted.set_all(domain, enable != 0); });
}

/// Whatever was not flushed is lost, and a client that attaches again must ask for all anew.
CUptiResult cuptiFinalize() {
  const std::scoped_lock lock(process_mutex());
  CuptiState& state = cupti();
  state.enabled = 0;
  state.recorded_calls = {};
  state.events_have_times = false;
  state.clock = nullptr;
  state.subscriber = {};
  state.buffers.abandon();
  return CUPTI_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-*)
