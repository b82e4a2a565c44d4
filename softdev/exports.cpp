// What Python calls through ctypes, for which PyTorch has no generic interface. They are not
// operators, which would show in traces. Each returns null, or the message of its error.

#include <chrono>
#include <string>
#include <thread>

#include "ops/kernel.hpp"
#include "ops/random.hpp"
#include "runtime/api.hpp"
#include "runtime/stream_pool.hpp"
#include "tracer/faults.hpp"

namespace softdev {
namespace {

using GraphHandle = std::shared_ptr<const Graph>;

const char* error_of(const std::function<void()>& action) noexcept {
  thread_local std::string message;
  try {
    action();
    return nullptr;
  } catch (const c10::Error& error) {
    message = error.what_without_backtrace();
  } catch (const std::exception& error) {
    message = error.what();
  }
  return message.c_str();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* soft_inject_fault(const char* name) {
  return error_of([&] { inject_fault(name); });
}

const char* soft_is_bad_fork(bool* answer) {
  return error_of([&] { *answer = is_bad_fork(); });
}

const char* soft_synchronize() { return error_of(synchronize_device); }

const char* soft_drain() { return error_of(drain_streams); }

const char* soft_seed(std::uint64_t seed) {
  return error_of([&] { seed_device(seed); });
}

const char* soft_sleep(std::int64_t nanoseconds) {
  return error_of([&] {
    Kernel("soft_sleep").launch([duration = std::chrono::nanoseconds(nanoseconds)] {
      std::this_thread::sleep_for(duration);
    });
  });
}

const char* soft_begin_capture() { return error_of(begin_capture); }

const char* soft_end_capture(GraphHandle** graph) {
  return error_of([&] { *graph = new GraphHandle(end_capture()); });
}

const char* soft_launch_graph(const GraphHandle* graph) {
  return error_of([&] { launch_graph(*graph); });
}

const char* soft_free_graph(const GraphHandle* graph) {
  return error_of([&] { delete graph; });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev
