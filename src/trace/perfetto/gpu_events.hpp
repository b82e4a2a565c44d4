#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "trace/perfetto/drafts.hpp"
#include "trace/perfetto/flows.hpp"

namespace tracevet::trace::perfetto {

/// Reads GPU render stages and counters. Both throw Damage or UndefinedId.
class GpuEventReader {
 public:
  GpuEventReader(Drafts& drafts, Flows& flows) : drafts_(drafts), flows_(flows) {}

  void read_render_stage(const Packet& packet);
  void read_counters(const Packet& packet);

  /// In the file's order.
  const std::vector<EventId>& stages() const { return stages_; }

 private:
  void learn_specifications(const Message& specifications);
  TrackId track_of(std::int64_t gpu, const std::string& tid, const std::string& queue,
                   std::uint64_t offset);

  Drafts& drafts_;
  Flows& flows_;
  std::vector<EventId> stages_;
  std::set<std::int64_t> named_gpus_;
  // What older writers list in an event, and newer ones intern.
  InternedTable<GpuSpecification> listed_queues_{"GPU queue"};
  InternedTable<GpuSpecification> listed_stages_{"render stage type"};
  GpuCounterSet listed_counters_;
};

}  // namespace tracevet::trace::perfetto
