#pragma once

#include <string>
#include <vector>

#include "check/audit.hpp"
#include "check/expect/expectation.hpp"
#include "model/event_report.hpp"
#include "trace/kernels.hpp"

namespace tracevet::check {

/// An expectation that is used to find events, not to judge them. So `dur` is one more filter, and
/// no other bound is allowed.
class Query {
 public:
  /// Throws Error, naming the word at fault.
  explicit Query(std::string spec);

  /// What the last clause selects, by start.
  std::vector<Event> events_in(const Trace& trace) const;

 private:
  std::vector<Clause> clauses_;
};

/// Spells events out. Their trace must have been read with every arg.
class EventLister {
 public:
  explicit EventLister(const Trace& trace) : trace_(trace), classes_(trace) {}

  model::ListedEvent list(Event event);

 private:
  const Trace& trace_;
  trace::KernelClasses classes_;
};

}  // namespace tracevet::check
