#include "runtime/stream_pool.hpp"

#include <atomic>

#include <c10/util/Exception.h>
#include <pthread.h>

#include "runtime/process_mutex.hpp"

namespace softdev {
namespace {

constexpr int pool_size = 32;

thread_local int this_threads_stream = default_stream_id;
std::atomic<bool> streams_exist = false;
std::atomic<bool> streams_inherited = false;

/// Never freed: the threads outlive static destructors.
std::deque<Stream>* create_streams() {
  auto* streams = new std::deque<Stream>;
  for (int offset = 0; offset <= pool_size; ++offset) {
    streams->emplace_back(default_stream_id + offset);
  }
  // A kernel that ran across a fork could leave the child a locked BLAS. Handlers run in reverse,
  // so this one, registered second, drains before the process mutex is taken.
  process_mutex();
  pthread_atfork(drain_streams, nullptr, [] { streams_inherited = true; });
  streams_exist = true;
  return streams;
}

int checked_stream_id(std::int64_t id) {
  if (id == 0) return default_stream_id;  // What PyTorch's generic code calls the default stream.
  TORCH_CHECK(id >= default_stream_id && id <= default_stream_id + pool_size,
              "the soft device has no stream ", id);
  return static_cast<int>(id);
}

}  // namespace

std::deque<Stream>& all_streams() {
  TORCH_CHECK(!is_bad_fork(),
              "the soft device cannot be used in a process forked after its first use; "
              "use the 'spawn' start method");
  static std::deque<Stream>* const streams = create_streams();
  return *streams;
}

Stream& stream_by_id(std::int64_t id) {
  return all_streams().at(checked_stream_id(id) - default_stream_id);
}

int next_pool_stream_id() {
  static std::atomic<unsigned> handed_out = 0;
  return default_stream_id + 1 + static_cast<int>(handed_out++ % pool_size);
}

int current_stream_id() { return this_threads_stream; }

void set_current_stream_id(std::int64_t id) { this_threads_stream = checked_stream_id(id); }

bool is_bad_fork() { return streams_inherited; }

void drain_streams() {
  if (!streams_exist || is_bad_fork()) return;
  for (const Stream& stream : all_streams()) stream.wait(stream.last_ticket());
}

}  // namespace softdev
