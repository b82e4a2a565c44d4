#pragma once

#include "trace/perfetto/drafts.hpp"
#include "trace/perfetto/flows.hpp"
#include "trace/perfetto/slices.hpp"

namespace tracevet::trace::perfetto {

/// Reads track descriptors and track events. Both throw Damage or UndefinedId.
class TrackEventReader {
 public:
  TrackEventReader(Drafts& drafts, Slices& slices, Flows& flows)
      : drafts_(drafts), slices_(slices), flows_(flows) {}

  void read_descriptor(const Packet& packet);
  void read_event(const Packet& packet);

 private:
  void describe_process(const Packet& packet, const Message& process, TrackId id);
  void describe_thread(const Packet& packet, const Message& thread, TrackId id);
  TrackId track_of(const Packet& packet, const Message& event, const Message& legacy);
  EventId add_event(const Packet& packet, const Message& event, const Message& legacy,
                    Drafts::Head head);
  void add_counter(const Message& event, Drafts::Head head);
  void add_flows(const Message& event, EventId slice, const Args& args);

  Drafts& drafts_;
  Slices& slices_;
  Flows& flows_;
};

}  // namespace tracevet::trace::perfetto
