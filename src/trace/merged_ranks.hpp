#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trace/record.hpp"

namespace tracevet::trace {

class Trace;

/// One of the ranks that a tool has merged into a file.
struct MergedRank {
  /// What the tool added to the rank's numbers, to keep them apart from other ranks'.
  struct Offsets {
    std::int64_t pid = 0;
    std::int64_t correlation = 0;
    std::int64_t flow_id = 0;
    std::int64_t external_id = 0;
  };

  std::int64_t number = 0;
  std::vector<EventId> events;
  Offsets offsets;

  /// The pid that was written as `pid` when it was merged.
  std::string own_pid(std::string_view pid) const;
};

/// The arg by which some tools give each event its rank. Others label its pid: "[TP01] 4242".
constexpr std::string_view rank_arg = "rank";

/// Empty unless the file was merged. Its events must have their kinds; links are not used.
std::vector<MergedRank> find_merged_ranks(const Trace& trace);

}  // namespace tracevet::trace
