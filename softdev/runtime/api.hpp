#pragma once

// The runtime's calls. Each shows in a trace under the name in its comment.

#include <chrono>
#include <memory>

#include "runtime/capture.hpp"
#include "runtime/stream.hpp"
#include "runtime/work.hpp"
#include "tracer/record.hpp"

namespace softdev {

/// A place in a stream's queue or, if recorded under capture, in a graph.
struct Event {
  Stream* stream = nullptr;
  Stream::Ticket ticket = 0;
  std::shared_ptr<Graph> graph;
  std::shared_ptr<std::chrono::steady_clock::time_point> reached_at;
  WaitSource source;
};

/// softLaunchKernel, softMemcpyAsync or softMemsetAsync, on the current stream.
void enqueue(Work work);
/// softMemcpy, on the current stream: returns when the copy is done.
void copy_and_wait(Work copy);

/// softStreamSynchronize. Like the other waits, it throws what a kernel has thrown.
void synchronize_stream(Stream& stream);
/// softDeviceSynchronize.
void synchronize_device();

/// softEventRecord.
void record_event(Event& event, Stream& stream);
/// softStreamWaitEvent: later work on the stream waits for the event; the host does not.
void wait_for_event(Stream& stream, const Event& event);
/// softEventSynchronize.
void synchronize_event(const Event& event);
/// softEventQuery.
bool query_event(const Event& event);

/// softStreamBeginCapture, on the current stream.
void begin_capture();
/// softStreamEndCapture, on the current stream.
std::shared_ptr<const Graph> end_capture();
/// softGraphLaunch, on the current stream.
void launch_graph(std::shared_ptr<const Graph> graph);

}  // namespace softdev
