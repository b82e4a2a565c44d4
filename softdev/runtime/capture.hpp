#pragma once

// Which streams are being captured, and into which graph.

#include <memory>
#include <vector>

#include "runtime/stream.hpp"
#include "runtime/work.hpp"

namespace softdev {

/// Work in the order of its capture, which satisfies every wait between the captured streams.
struct Graph {
  int id = 0;
  std::vector<Work> nodes;
};

/// Null unless the stream is being captured.
std::shared_ptr<Graph> capturing_graph(const Stream& stream);

void open_capture(const Stream& stream);

/// Draws the stream into a capture that is under way.
void join_capture(const Stream& stream, const std::shared_ptr<Graph>& graph);

/// Adds the work to the stream's graph, or returns false if the stream is not being captured.
bool try_capture(const Stream& stream, const Work& work);

/// Ends the capture on this stream and on all that joined it.
std::shared_ptr<const Graph> close_capture(const Stream& stream);

}  // namespace softdev
