#pragma once

#include "reduce/anonymiser.hpp"
#include "reduce/core.hpp"
#include "reduce/original.hpp"
#include "trace/kernels.hpp"

namespace tracevet::reduce {

/// Finds the fewest events and header keys that, with the core, still have the failure.
class Shrinker {
 public:
  struct Job {
    const Original& original;
    const trace::Trace& trace;
    const Relatives& relatives;
    const Core& core;
    const PublicNames& known;
    trace::Limits limits;
    Draft::Form form;
    Names names;
  };

  Shrinker(const Job& job, Oracle& oracle);

  /// Searches among the events that are nearest to the anchor, `reach` of each sort on each row.
  /// Nothing if those are too few. Otherwise the oracle has last accepted the result.
  std::optional<Draft> search(std::size_t reach);

  /// Whether the last search ran out of time before it had tried everything.
  bool is_spent() const { return oracle_.effort() > most_effort_; }

 private:
  /// What a draft can do without: an event, or else the header key at an index.
  struct Extra {
    Event event;
    std::size_t key = 0;
  };

  std::vector<Event> events_near(std::size_t reach) const;
  void read_text_of(std::vector<Event> events, std::size_t reach);
  bool is_always_kept(const Member& key) const;
  Draft draft_with(const std::vector<Extra>& extras);
  void add_healthy_neighbour(std::vector<Extra>& extras);
  void trim_broken_text(Draft& draft);

  Job job_;
  Oracle& oracle_;
  trace::KernelClasses classes_;
  std::vector<Event> neighbours_;
  Excerpt excerpt_;
  std::uint64_t most_effort_ = 0;
};

}  // namespace tracevet::reduce
