#include "runtime/stream_pool.hpp"

#include <array>
#include <atomic>

#include <c10/util/Exception.h>
#include <pthread.h>

#include "tracing/process_mutex.hpp"
#include "tracing/tracer.hpp"

namespace softdev {
namespace {

constexpr int pool_size = 32;
constexpr int communication_stream_id = default_stream_id + pool_size + 1;

using AllStreams = std::array<std::deque<Stream>, device_count>;

thread_local int this_threads_device = 0;
thread_local std::array<int, device_count> this_threads_offsets{};  // From the default stream.
std::atomic<bool> streams_exist = false;
std::atomic<bool> streams_inherited = false;

/// Never freed: the threads outlive static destructors.
AllStreams* create_streams() {
  auto* streams = new AllStreams;
  for (int device = 0; device < device_count; ++device) {
    for (int id = default_stream_id; id <= communication_stream_id; ++id) {
      streams->at(device).emplace_back(device, id);
    }
  }
  // A kernel that ran across a fork could leave the child a locked BLAS. Handlers run in reverse,
  // so this one drains before the process mutex, or the tracer's, is taken.
  process_mutex();
  pthread_atfork(drain_streams, nullptr, [] { streams_inherited = true; });
  streams_exist = true;
  return streams;
}

int offset_of(std::int64_t id) {
  if (id == 0) return 0;  // What PyTorch's generic code calls the default stream.
  TORCH_CHECK(id >= default_stream_id && id <= communication_stream_id,
              "the soft device has no stream ", id);
  return static_cast<int>(id) - default_stream_id;
}

}  // namespace

int checked_device(int index) {
  TORCH_CHECK(index < device_count, "there are ", device_count,
              " soft devices, and no soft:", index);
  return index < 0 ? this_threads_device : index;
}

int current_device() { return this_threads_device; }

void set_current_device(int index) { this_threads_device = checked_device(index); }

int current_stream_id(int device) {
  return default_stream_id + this_threads_offsets.at(checked_device(device));
}

void set_current_stream_id(int device, std::int64_t id) {
  this_threads_offsets.at(checked_device(device)) = offset_of(id);
}

std::deque<Stream>& streams_of(int device) {
  TORCH_CHECK(!is_bad_fork(),
              "the soft device cannot be used in a process forked after its first use; "
              "use the 'spawn' start method");
  static AllStreams* const streams = create_streams();
  return streams->at(checked_device(device));
}

Stream& stream_by_id(int device, std::int64_t id) { return streams_of(device).at(offset_of(id)); }

int next_pool_stream_id(int device) {
  static std::array<std::atomic<unsigned>, device_count> handed_out{};
  const unsigned turn = handed_out.at(checked_device(device))++;
  return default_stream_id + 1 + static_cast<int>(turn % pool_size);
}

Stream& communication_stream(int device) { return stream_by_id(device, communication_stream_id); }

bool is_bad_fork() { return streams_inherited; }

void drain_streams() {
  if (!streams_exist || is_bad_fork()) return;
  for (int device = 0; device < device_count; ++device) {
    for (const Stream& stream : streams_of(device)) stream.wait(stream.last_ticket());
  }
}

}  // namespace softdev
