#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "trace/event.hpp"

namespace tracevet::reduce {

using trace::Event;
using trace::EventId;

/// Knows which events belong together, so that a cut through a trace makes no fault of its own.
class Relatives {
 public:
  explicit Relatives(const trace::Trace& trace);

  /// The events, and all that they cannot do without: a launch has its operator, its first work and
  /// their flow, and a row has its names. Sorted.
  std::vector<EventId> closure(std::span<const Event> events) const;

  /// Adds an event, and what else a reader needs to understand it.
  void explain(Event event, std::vector<Event>& events) const;

 private:
  void add_needed(Event event, std::vector<Event>& events) const;
  void add_flow_ends(Event event, std::vector<Event>& events) const;
  void add_slices_of_flow(Event flow, std::vector<Event>& events) const;

  const trace::Trace& trace_;
  std::vector<EventId> flows_;                         ///< By id.
  std::multimap<std::uint32_t, Event> thread_names_;   ///< By row.
  std::multimap<std::uint32_t, Event> process_names_;  ///< By process.
};

/// Nothing for an event that is of no interest.
using GroupOf = std::function<std::optional<std::uint64_t>(Event)>;

/// Up to `count` events of each group, those that start nearest to `time`. The nearest comes last.
std::vector<Event> nearest(const trace::Trace& trace, util::Nanoseconds time, std::size_t count,
                           const GroupOf& group_of);

}  // namespace tracevet::reduce
