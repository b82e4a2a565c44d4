#pragma once

// The runtime's calls. Each is one of `Api`, and the tracer hears of it.

#include <chrono>
#include <memory>

#include "runtime/capture.hpp"
#include "runtime/stream.hpp"
#include "runtime/work.hpp"
#include "tracing/record.hpp"

namespace softdev {

/// A place in a stream's queue or, if recorded under capture, in a graph.
struct Event {
  Stream* stream = nullptr;
  Stream::Ticket ticket = 0;
  std::shared_ptr<Graph> graph;
  std::shared_ptr<std::chrono::steady_clock::time_point> reached_at;
  EventSource source;
};

/// Launches a kernel, copy or memset. Returns at once, unless it is an `Api::memcpy`.
void launch_work(Stream& stream, Work work);

/// Like the other waits, these throw what a kernel has thrown.
void synchronize_stream(Stream& stream);
void synchronize_device(int device);

void record_event(Event& event, Stream& stream);
/// Later work on the stream waits for the event; the host does not.
void wait_for_event(Stream& stream, const Event& event);
/// The same, for all that `other` has been given so far.
void wait_for_stream(Stream& stream, Stream& other);
void synchronize_event(const Event& event);
bool query_event(const Event& event);

void begin_capture(const Stream& stream);
std::shared_ptr<const Graph> end_capture(const Stream& stream);
void launch_graph(Stream& stream, const std::shared_ptr<const Graph>& graph);

}  // namespace softdev
