#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "check/audit.hpp"

namespace tracevet::check {

/// The operator in which PyTorch records a collective's metadata.
constexpr std::string_view collective_record = "record_param_comms";

struct Collective {
  std::string signature;  ///< Its name and whatever else must be the same on every rank.
  std::optional<std::int64_t> step;
  model::Place place;
  std::string whereabouts;
};

/// One of the ways in which a trace lists its collectives.
struct Sequence {
  enum class Source : std::uint8_t { records, operators, annotations };

  Source source = Source::records;
  std::string group;          ///< Empty if the trace does not say.
  bool is_worldwide = false;  ///< Its collectives say that every rank took part.

  auto operator<=>(const Sequence&) const = default;
};

/// What the rules for a whole job need of one trace. It outlives the trace.
struct Rank {
  std::string path;
  std::int64_t number = 0;
  std::optional<std::int64_t> world_size;
  std::optional<std::int64_t> group_count;
  Nanoseconds start = 0;  ///< On a clock that all ranks share, as is `end`.
  Nanoseconds end = 0;
  std::set<std::int64_t> steps;
  std::map<Sequence, std::vector<Collective>> collectives;
  bool would_show_collectives = false;  ///< It has operators, and has lost no events.

  /// Empty if the trace has no rank.
  static std::optional<Rank> of(const Trace& trace, std::string path);
  static Rank of(const Trace& trace, std::string path, std::int64_t number);
  /// The args that `of` reads.
  static std::vector<std::string> args();
};

/// The part of the shorter recording during which the other one ran too, from 0 to 1.
double shared_time(const Rank& one, const Rank& other);

/// Sorts traces into the jobs that recorded them, as lists of indexes. A job has several traces.
std::vector<std::vector<std::size_t>> find_jobs(std::span<const Rank> ranks);

}  // namespace tracevet::check
