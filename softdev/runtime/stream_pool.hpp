#pragma once

// The device's streams: a default one and a pool, none of which waits for another by itself.

#include <deque>

#include "runtime/stream.hpp"

namespace softdev {

/// As in CUDA's traces. Lower numbers stay free for rows that belong to no stream.
constexpr int default_stream_id = 7;

/// All that hand out a stream throw in a process that `is_bad_fork`.
std::deque<Stream>& all_streams();
Stream& stream_by_id(std::int64_t id);

int next_pool_stream_id();

/// Each thread has a current stream of its own.
int current_stream_id();
void set_current_stream_id(std::int64_t id);
inline Stream& current_stream() { return stream_by_id(current_stream_id()); }

/// Whether this process was forked from one that had used the streams, whose threads it lacks.
bool is_bad_fork();

/// Waits for all submitted work, unseen by the profiler. Does nothing in a bad fork.
void drain_streams();

}  // namespace softdev
