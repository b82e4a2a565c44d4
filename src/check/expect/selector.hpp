#pragma once

#include <array>
#include <map>
#include <vector>

#include "check/audit.hpp"
#include "check/expect/expectation.hpp"
#include "trace/kernels.hpp"

namespace tracevet::check {

/// Finds the events of one trace that clauses select. The clauses must outlive it.
class Selector {
 public:
  explicit Selector(const Trace& trace) : trace_(trace), classes_(trace) {}

  /// The events of a kind under `scope`, or in the whole trace if that is no event.
  std::vector<Event> candidates(Subject subject, Event scope);
  /// Those under any of the scopes, each once.
  std::vector<Event> candidates_under(Subject subject, std::vector<Event> scopes);
  /// The candidates that pass the clause's filters.
  std::vector<Event> selected(const Clause& clause, Event scope);
  bool passes(const Term& filter, Event event);
  /// What the filter looks at, if the event has it. `under` has no one value.
  std::optional<std::string> value_of(const Term& filter, Event event);
  /// The first of the clause's filters that the event fails, or null.
  const Term* failed_filter(const Clause& clause, Event event);

  /// The events of a row that may be under a scope on it, as lists that are each by start.
  std::array<Events, 3> events_on(std::uint32_t row);
  /// Whether one of those is under the scope.
  bool encloses(Event scope, Event event);
  /// Whether `outer` starts with the event and is its parent, or that one's. Slices that coincide
  /// contain each other, but only one is the outer.
  bool is_around(Event outer, Event event);
  /// A slice's index among the host slices of its row. It is 0 for other events.
  std::uint32_t position_of(Event event);
  /// Adds the work and waits that a call caused. They are under it, and under what encloses it.
  void add_effects(Event call, std::vector<Event>& found) const;

  const Trace& trace() const { return trace_; }
  trace::KernelClasses& classes() { return classes_; }

 private:
  void add_descendants(Event scope, std::vector<Event>& found);
  /// By event.
  std::vector<bool> mark_descendants(std::vector<Event> scopes);
  bool has_name(const Term& filter, Event event);
  bool is_under(const Term& filter, Event event);
  bool has_arg(const Term& filter, Event event);
  std::optional<std::string> first_arg(const Term& filter, Event event);
  bool has_key(const Term& filter, const trace::Arg& arg);

  const Trace& trace_;
  trace::KernelClasses classes_;
  std::map<const Term*, std::vector<bool>> under_;
  std::map<const Term*, std::vector<trace::ArgKey>> arg_keys_;
  std::map<const Term*, std::vector<std::optional<bool>>> names_;  ///< Which hold, by label.
  /// By row: Python frames, memory events and counters. They have no place among the links.
  std::vector<std::vector<trace::EventId>> loose_events_;
  std::vector<std::uint32_t> positions_;
};

}  // namespace tracevet::check
