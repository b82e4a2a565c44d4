#pragma once

#include <string>
#include <vector>

#include "check/audit.hpp"
#include "check/expect/expectation.hpp"
#include "model/event_report.hpp"

namespace tracevet::check {

/// An expectation that is used to find events, not to judge them. So `dur` is one more filter, and
/// no other bound is allowed.
class Query {
 public:
  /// Throws Error, naming the word at fault.
  explicit Query(std::string spec);

  /// What the last clause selects, by start. The trace must have been read with every arg.
  std::vector<model::ListedEvent> events_in(const Trace& trace) const;

 private:
  std::vector<Clause> clauses_;
};

}  // namespace tracevet::check
