// What Python calls through ctypes, for which PyTorch has no generic interface. They are not
// operators, which would show in traces. Each returns null, or the message of its error.

#include <chrono>
#include <set>
#include <string>
#include <thread>

#include "ops/kernel.hpp"
#include "ops/random.hpp"
#include "runtime/api.hpp"
#include "runtime/call.hpp"
#include "runtime/stream_pool.hpp"
#include "stand_in/crash_report.hpp"
#include "stand_in/redirect.hpp"
#include "tracing/process_mutex.hpp"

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

/// Records point at a kernel's name for the rest of the process.
const char* lasting_copy(const char* name) {
  static auto* const names = new std::set<std::string>;
  const std::scoped_lock lock(process_mutex());
  return names->insert(name).first->c_str();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* soft_attach(Tracer* (*create)(const Runtime*, const char*), const char* fault) {
  static constexpr Runtime runtime{[] { synchronize_device(current_device()); }};
  return error_of([&] {
    attach_tracer(*create(&runtime, fault));
    watch_for_crashes(reinterpret_cast<const void*>(create));
  });
}

const char* soft_redirect(const char* kineto, void* stand_in, const char* prefixes,
                          const char* kept) {
  return error_of([&] { redirect_imports(kineto, stand_in, prefixes, kept); });
}

const char* soft_report_crashes_to(const char* path) {
  return error_of([&] { report_crashes_to(path); });
}

const char* soft_is_bad_fork(bool* answer) {
  return error_of([&] { *answer = is_bad_fork(); });
}

const char* soft_synchronize(int device) {
  return error_of([&] { synchronize_device(checked_device(device)); });
}

const char* soft_drain() { return error_of(drain_streams); }

const char* soft_seed(std::uint64_t seed) {
  return error_of([&] { seed_device(seed); });
}

const char* soft_sleep(std::int64_t nanoseconds, const char* name) {
  return error_of([&] {
    Kernel(lasting_copy(name)).launch([duration = std::chrono::nanoseconds(nanoseconds)] {
      std::this_thread::sleep_for(duration);
    });
  });
}

const char* soft_begin_capture() {
  return error_of([] { begin_capture(current_stream()); });
}

const char* soft_end_capture(GraphHandle** graph) {
  return error_of([&] { *graph = new GraphHandle(end_capture(current_stream())); });
}

const char* soft_launch_graph(const GraphHandle* graph) {
  return error_of([&] { launch_graph(current_stream(), *graph); });
}

const char* soft_free_graph(const GraphHandle* graph) {
  return error_of([&] { delete graph; });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev
