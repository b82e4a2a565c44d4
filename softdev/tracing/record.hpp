#pragma once

// What the runtime tells a tracer, in no vendor's words.

#include <cstdint>
#include <vector>

namespace softdev {

/// The runtime's calls. Kernels have four ways in, as vendors' runtimes and drivers do.
enum class Api : std::uint8_t {
  launch_kernel,
  launch_kernel_ex,         ///< With launch attributes: matrix products.
  driver_launch_kernel,     ///< Past the runtime, as for a kernel that was compiled on first use.
  driver_launch_kernel_ex,  ///< Both: collectives.
  launch_graph,
  memcpy,  ///< Returns when the copy is done.
  memcpy_async,
  memset_async,
  stream_synchronize,
  device_synchronize,
  event_record,
  stream_wait_event,
  event_synchronize,
  event_query,
  begin_capture,
  end_capture,
};

constexpr bool launches_kernel(Api api) { return api <= Api::driver_launch_kernel_ex; }
/// Under capture such a call starts nothing.
constexpr bool starts_work(Api api) { return api <= Api::memset_async; }

/// A marker is the moment at which a stream reaches an event that was recorded on it.
enum class RecordKind : std::uint8_t { call, kernel, copy, memset, marker };

constexpr int no_stream = -1;

/// In ticks of the tracer's clock.
struct Interval {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// Readings of the wall clock, in nanoseconds since 1970, between which something happened.
struct Moment {
  std::int64_t earliest = 0;
  std::int64_t latest = 0;
};

struct WallTimes {
  std::int64_t called = 0;  ///< Before the tracer heard of the call.
  Moment start;
  Moment end;
};

enum class Memory : std::uint8_t { pageable, pinned, device };

/// One end of a copy. A peer copy has two different devices.
struct Endpoint {
  Memory memory = Memory::device;
  int device = 0;
};

/// An event, and the call that last recorded it.
struct EventSource {
  int event = -1;  ///< Counts from 1.
  int device = 0;
  int stream = no_stream;
  int correlation = -1;  ///< 0 if that call was not traced.
};

/// Both count from 1, and are 0 for work that was launched by itself.
struct GraphNode {
  int graph = 0;
  int node = 0;
};

/// Where a viewer draws a record: a process and thread for a call, else a device and stream.
struct Row {
  int pid = 0;
  int tid = 0;
};

/// One runtime call, or one thing that it made a stream do. The latter starts as a copy of the
/// former.
struct Record {
  RecordKind kind = RecordKind::call;
  Api api = Api::launch_kernel;
  std::uint64_t serial = 0;  ///< No two records of a process have the same.
  const char* name = "";     ///< Of a kernel, and of the call that launches one. It is never freed.
  Interval time;
  Interval measured;  ///< What `time` was before any fault, to tell which recording it falls in.
  WallTimes wall;
  int device = 0;
  int stream = no_stream;  ///< Each device numbers its own, from 7.

  // Tracer::enter sets these.
  int correlation = 0;
  std::uint64_t operator_id = 0;    ///< The innermost operator around the call, or 0.
  std::uint64_t annotation_id = 0;  ///< The innermost `record_function` around it, or 0.
  std::uint64_t tag = 0;            ///< For the tracer's own use.

  int issued_correlation = 0;  ///< What `correlation` was before any fault, if one is injected.

  std::int64_t bytes = 0;  ///< Moved by a copy or memset; of all operands, for a kernel.
  Endpoint from;           ///< Like `bytes`, these two are also set in the call that copies.
  Endpoint to;
  std::int64_t flops = 0;
  std::int64_t cpu_ns = 0;  ///< How long the stream's thread computed, as against slept or queued.
  GraphNode place;
  EventSource source;  ///< Of a marker, and of a call that records or waits for an event.

  // Only a tracer that draws the trace itself can express these.
  Row row;
  bool has_flow = false;

  bool is_work() const { return kind != RecordKind::call && kind != RecordKind::marker; }
  bool is_peer_copy() const { return from.memory == to.memory && from.device != to.device; }
};

using Records = std::vector<Record>;

}  // namespace softdev
