#pragma once

// Each device's streams: a default one and a pool, none of which waits for another by itself.

#include <cstdint>
#include <deque>

#include "runtime/stream.hpp"

namespace softdev {

/// As in CUDA's traces. Lower numbers stay free for rows that belong to no stream.
constexpr int default_stream_id = 7;

/// Throws if there is no such device. PyTorch's -1 is the current one.
int checked_device(int index);

/// Each thread has a current device, and on each device a current stream.
int current_device();
void set_current_device(int index);
int current_stream_id(int device);
void set_current_stream_id(int device, std::int64_t id);

/// All that hand out a stream throw in a process that `is_bad_fork`.
std::deque<Stream>& streams_of(int device);
Stream& stream_by_id(int device, std::int64_t id);
inline Stream& current_stream(int device = current_device()) {
  return stream_by_id(device, current_stream_id(device));
}

int next_pool_stream_id(int device);
/// For collectives. The pool never hands it out.
Stream& communication_stream(int device);

/// Whether this process was forked from one that had used the streams, whose threads it lacks.
bool is_bad_fork();

/// Waits for all submitted work, unseen by the profiler. Does nothing in a bad fork.
void drain_streams();

}  // namespace softdev
