#include "runtime/capture.hpp"

#include <algorithm>
#include <map>

#include <c10/util/Exception.h>

#include "tracing/process_mutex.hpp"

namespace softdev {
namespace {

// Both under the process mutex.
std::map<const Stream*, std::shared_ptr<Graph>> graph_by_stream;
int last_graph_id = 0;

std::shared_ptr<Graph> find_graph(const Stream& stream) {
  const auto found = graph_by_stream.find(&stream);
  return found == graph_by_stream.end() ? nullptr : found->second;
}

}  // namespace

std::shared_ptr<Graph> capturing_graph(const Stream& stream) {
  const std::scoped_lock lock(process_mutex());
  return find_graph(stream);
}

void open_capture(const Stream& stream) {
  const std::scoped_lock lock(process_mutex());
  TORCH_CHECK(!find_graph(stream), "stream ", stream.id(), " is being captured already");
  graph_by_stream[&stream] = std::make_shared<Graph>(Graph{.id = ++last_graph_id, .nodes = {}});
}

void join_capture(const Stream& stream, const std::shared_ptr<Graph>& graph) {
  const std::scoped_lock lock(process_mutex());
  TORCH_CHECK(
      std::ranges::any_of(graph_by_stream, [&](auto& each) { return each.second == graph; }),
      "the event was recorded in a capture that has ended");
  TORCH_CHECK(graph_by_stream.try_emplace(&stream, graph).first->second == graph, "stream ",
              stream.id(), " is being captured into another graph");
}

bool try_capture(const Stream& stream, const Work& work) {
  const std::scoped_lock lock(process_mutex());
  const auto graph = find_graph(stream);
  if (graph) graph->nodes.push_back(work);
  return graph != nullptr;
}

std::shared_ptr<const Graph> close_capture(const Stream& stream) {
  const std::scoped_lock lock(process_mutex());
  auto graph = find_graph(stream);
  TORCH_CHECK(graph, "stream ", stream.id(), " is not being captured");
  std::erase_if(graph_by_stream, [&](const auto& each) { return each.second == graph; });
  return graph;
}

}  // namespace softdev
