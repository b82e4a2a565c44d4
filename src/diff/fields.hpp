#pragma once

#include <map>
#include <utility>

#include "diff/shape.hpp"
#include "trace/event.hpp"

namespace tracevet::diff {

/// Counts which args each kind of event has, and of what type. Values are mostly ids, addresses
/// and rates, and are not looked at.
class Fields {
 public:
  /// The trace must have been read with every arg.
  explicit Fields(const trace::Trace& trace) : trace_(trace) {}

  void count(trace::Event event);
  /// Adds the header's keys too, those that tracevet knows.
  void add_to(Shape& shape) const;

 private:
  struct Tally {
    std::uint64_t events = 0;
    std::uint64_t correlations = 0;
    std::uint64_t external_ids = 0;
    std::map<std::pair<trace::ArgKey, trace::JsonType>, std::uint64_t> args;
  };

  const trace::Trace& trace_;
  std::map<trace::Kind, Tally> tallies_;
};

}  // namespace tracevet::diff
