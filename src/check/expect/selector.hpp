#pragma once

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
  bool passes(const Term& filter, Event event);
  /// What the filter looks at, if the event has it. `under` has no one value.
  std::optional<std::string> value_of(const Term& filter, Event event);
  /// The first of the clause's filters that the event fails, or null.
  const Term* failed_filter(const Clause& clause, Event event);

  trace::KernelClasses& classes() { return classes_; }

 private:
  void add_descendants(Event scope, std::vector<Event>& found);
  bool is_under(const Term& filter, Event event);
  bool has_arg(const Term& filter, Event event);
  std::optional<std::string> first_arg(const Term& filter, Event event);
  const std::vector<trace::ArgKey>& keys_of(const Term& filter);
  /// Python frames, memory events and counters by start. They have no place among the links.
  Events loose_events(std::uint32_t row);

  const Trace& trace_;
  trace::KernelClasses classes_;
  std::map<const Term*, std::vector<bool>> under_;
  std::map<const Term*, std::vector<trace::ArgKey>> arg_keys_;
  std::vector<std::vector<trace::EventId>> loose_events_;
};

}  // namespace tracevet::check
