#include "runtime/api.hpp"

#include <atomic>
#include <utility>

#include <c10/util/Exception.h>

#include "runtime/stream_pool.hpp"
#include "tracer/call.hpp"

namespace softdev {
namespace {

const char* enqueuing_call(WorkKind kind) {
  switch (kind) {
    case WorkKind::copy: return "softMemcpyAsync";
    case WorkKind::memset: return "softMemsetAsync";
    case WorkKind::kernel: break;
  }
  return "softLaunchKernel";
}

void forbid_under_capture(const Stream& stream, const char* action) {
  TORCH_CHECK(!capturing_graph(stream), action, " is not allowed while stream ", stream.id(),
              " is being captured");
}

void require_real(const Event& event) {
  TORCH_CHECK(!event.graph, "the host cannot wait for an event that was recorded under capture");
}

Stream::Ticket submit(Stream& stream, Work work, const Launch& launch) {
  return stream.submit([work = std::move(work), launch] { launch.run(work); });
}

void finish(Stream& stream, Stream::Ticket ticket) {
  stream.wait(ticket);
  stream.rethrow_failure();
}

}  // namespace

void enqueue(Work work) {
  Stream& stream = current_stream();
  Call call(enqueuing_call(work.kind), stream.id());
  const Launch launch = call.launch();
  if (!try_capture(stream, work)) submit(stream, std::move(work), launch);
}

void copy_and_wait(Work copy) {
  Stream& stream = current_stream();
  forbid_under_capture(stream, "a blocking copy, which every CPU fallback makes,");
  Call call("softMemcpy", stream.id());
  finish(stream, submit(stream, std::move(copy), call.launch()));
}

void synchronize_stream(Stream& stream) {
  forbid_under_capture(stream, "synchronizing");
  const Call call("softStreamSynchronize", stream.id());
  finish(stream, stream.last_ticket());
}

void synchronize_device() {
  for (const Stream& stream : all_streams()) forbid_under_capture(stream, "synchronizing");
  const Call call("softDeviceSynchronize");
  drain_streams();
  for (Stream& stream : all_streams()) stream.rethrow_failure();
}

void record_event(Event& event, Stream& stream) {
  static std::atomic<int> last_event_id = 0;
  const Call call("softEventRecord", stream.id());
  event.stream = &stream;
  event.graph = capturing_graph(stream);
  event.source = {.event = event.source.event > 0 ? event.source.event : ++last_event_id,
                  .stream = stream.id(),
                  .correlation = call.correlation()};
  if (event.graph) return;
  event.reached_at = std::make_shared<std::chrono::steady_clock::time_point>();
  event.ticket =
      stream.submit([time = event.reached_at] { *time = std::chrono::steady_clock::now(); });
}

void wait_for_event(Stream& stream, const Event& event) {
  Call call("softStreamWaitEvent", stream.id());
  if (event.graph) {
    join_capture(stream, event.graph);
    return;
  }
  forbid_under_capture(stream, "waiting for work outside the graph");
  call.waits_for("Stream Wait Event", event.source);
  stream.submit([source = event.stream, ticket = event.ticket] { source->wait(ticket); });
}

void synchronize_event(const Event& event) {
  require_real(event);
  Stream& stream = stream_by_id(event.stream->id());  // Refuses in a bad fork.
  Call call("softEventSynchronize");
  call.waits_for("Event Sync", event.source);
  finish(stream, event.ticket);
}

bool query_event(const Event& event) {
  require_real(event);
  const Stream& stream = stream_by_id(event.stream->id());  // Refuses in a bad fork.
  const Call call("softEventQuery");
  return stream.reached(event.ticket);
}

void begin_capture() {
  const Stream& stream = current_stream();
  TORCH_CHECK(stream.id() != default_stream_id, "the default stream cannot be captured");
  const Call call("softStreamBeginCapture", stream.id());
  open_capture(stream);
}

std::shared_ptr<const Graph> end_capture() {
  const Stream& stream = current_stream();
  const Call call("softStreamEndCapture", stream.id());
  return close_capture(stream);
}

void launch_graph(std::shared_ptr<const Graph> graph) {
  Stream& stream = current_stream();
  forbid_under_capture(stream, "replaying a graph");
  if (graph->nodes.empty()) return;  // In a trace, its launch would seem to have lost its work.
  Call call("softGraphLaunch", stream.id());
  stream.submit([graph = std::move(graph), launch = call.launch()] {
    GraphNode place{.graph = graph->id};
    for (const Work& node : graph->nodes) {
      ++place.node;
      launch.run(node, place);
    }
  });
}

}  // namespace softdev
