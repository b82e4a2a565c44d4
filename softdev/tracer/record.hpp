#pragma once

#include <cstdint>
#include <vector>

namespace softdev {

enum class RecordKind : std::uint8_t { call, kernel, copy, memset, wait };

constexpr int no_stream = -1;

/// The softEventRecord call that a wait is for.
struct WaitSource {
  int event = -1;
  int stream = no_stream;
  int correlation = -1;
};

/// Both count from 1, and are 0 for work that was launched by itself.
struct GraphNode {
  int graph = 0;
  int node = 0;
};

/// What the tracer saw of one runtime call, piece of work or wait.
struct Record {
  RecordKind kind = RecordKind::call;
  const char* name = "";
  /// Ticks of PyTorch's clock until the recording is finished; then nanoseconds since 1970.
  std::int64_t start = 0;
  std::int64_t end = 0;
  int pid = 0;  ///< The row: a process and thread for a call, else the device and stream.
  int tid = 0;
  int stream = no_stream;

  int correlation = 0;    ///< Shared by a call and its work.
  bool has_flow = false;  ///< An arrow starts at such a call, and ends at such work.
  int operator_id = 0;    ///< The innermost operator around the call, or 0.
  int annotation_id = 0;  ///< The innermost `record_function` around it, or 0.

  std::int64_t bytes = 0;
  std::int64_t flops = 0;
  std::int64_t cpu_ns = 0;  ///< How long the stream's thread computed, as against slept or queued.
  GraphNode place;
  WaitSource source;

  bool is_work() const { return kind != RecordKind::call && kind != RecordKind::wait; }
};

using Records = std::vector<Record>;

}  // namespace softdev
