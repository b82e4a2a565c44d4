#include "runtime/api.hpp"

#include <atomic>
#include <utility>

#include <c10/util/Exception.h>

#include "runtime/call.hpp"
#include "runtime/stream_pool.hpp"

namespace softdev {
namespace {

Record call_on(const Stream& stream, Api api, const EventSource& source = {}) {
  return {.api = api, .device = stream.device(), .stream = stream.id(), .source = source};
}

Record call_to_start(const Stream& stream, const Work& work) {
  Record call = call_on(stream, work.api);
  call.name = work.name;
  call.bytes = work.bytes;
  call.from = work.from;
  call.to = work.to;
  return call;
}

void forbid_under_capture(const Stream& stream, const char* action) {
  TORCH_CHECK(!capturing_graph(stream), action, " is not allowed while stream ", stream.id(),
              " is being captured");
}

/// The stream of an event that the host may wait for.
Stream& stream_of(const Event& event) {
  TORCH_CHECK(!event.graph, "the host cannot wait for an event that was recorded under capture");
  return stream_by_id(event.stream->device(), event.stream->id());  // Refuses in a bad fork.
}

void finish(Stream& stream, Stream::Ticket ticket) {
  stream.wait(ticket);
  stream.rethrow_failure();
}

}  // namespace

void launch_work(Stream& stream, Work work) {
  const bool blocks = work.api == Api::memcpy;
  if (blocks) forbid_under_capture(stream, "a blocking copy, which every CPU fallback makes,");
  const Call call(call_to_start(stream, work));
  if (try_capture(stream, work)) return;
  const Launch launch = call.launch(work);
  const auto ticket = stream.submit([launch, body = std::move(work.body)] { launch.run(body); });
  if (blocks) finish(stream, ticket);
}

void synchronize_stream(Stream& stream) {
  forbid_under_capture(stream, "synchronizing");
  const Call call(call_on(stream, Api::stream_synchronize));
  finish(stream, stream.last_ticket());
}

void synchronize_device(int device) {
  auto& streams = streams_of(device);
  for (const Stream& stream : streams) forbid_under_capture(stream, "synchronizing");
  const Call call({.api = Api::device_synchronize, .device = device});
  for (const Stream& stream : streams) stream.wait(stream.last_ticket());
  for (Stream& stream : streams) stream.rethrow_failure();
}

void record_event(Event& event, Stream& stream) {
  static std::atomic<int> last_event_id = 0;
  event.stream = &stream;
  event.graph = capturing_graph(stream);
  event.source = {.event = event.source.event > 0 ? event.source.event : ++last_event_id,
                  .device = stream.device(),
                  .stream = stream.id()};
  const Call call(call_on(stream, Api::event_record, event.source));
  event.source.correlation = call.correlation();
  if (event.graph) return;
  event.reached_at = std::make_shared<std::chrono::steady_clock::time_point>();
  event.ticket = stream.submit([time = event.reached_at, marker = call.marker()] {
    marker.run([&] { *time = std::chrono::steady_clock::now(); });
  });
}

void wait_for_event(Stream& stream, const Event& event) {
  // A wait within a capture is only an edge of the graph, and has no source.
  const Call call(
      call_on(stream, Api::stream_wait_event, event.graph ? EventSource() : event.source));
  if (event.graph) {
    join_capture(stream, event.graph);
    return;
  }
  forbid_under_capture(stream, "waiting for work outside the graph");
  stream.submit([source = event.stream, ticket = event.ticket] { source->wait(ticket); });
}

void wait_for_stream(Stream& stream, Stream& other) {
  Event event;
  record_event(event, other);
  wait_for_event(stream, event);
}

void synchronize_event(const Event& event) {
  Stream& stream = stream_of(event);
  const Call call(
      {.api = Api::event_synchronize, .device = stream.device(), .source = event.source});
  finish(stream, event.ticket);
}

bool query_event(const Event& event) {
  const Stream& stream = stream_of(event);
  const Call call({.api = Api::event_query, .device = stream.device(), .source = event.source});
  return stream.reached(event.ticket);
}

void begin_capture(const Stream& stream) {
  TORCH_CHECK(stream.id() != default_stream_id, "the default stream cannot be captured");
  const Call call(call_on(stream, Api::begin_capture));
  open_capture(stream);
}

std::shared_ptr<const Graph> end_capture(const Stream& stream) {
  const Call call(call_on(stream, Api::end_capture));
  return close_capture(stream);
}

void launch_graph(Stream& stream, const std::shared_ptr<const Graph>& graph) {
  forbid_under_capture(stream, "replaying a graph");
  if (graph->nodes.empty()) return;  // In a trace, its launch would seem to have lost its work.
  const Call call(call_on(stream, Api::launch_graph));
  GraphNode place{.graph = graph->id};
  for (const Work& node : graph->nodes) {
    ++place.node;
    stream.submit([graph, &node, launch = call.launch(node, place)] { launch.run(node.body); });
  }
}

}  // namespace softdev
