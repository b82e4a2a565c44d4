#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reduce/oracle.hpp"
#include "reduce/relatives.hpp"

namespace tracevet::reduce {

/// What a reduced trace keeps whether or not the failure needs it, because a reader does.
struct Core {
  Event anchor;  ///< The first event at fault, or else a sample of what the trace holds.
  bool is_anchor_at_fault = false;
  std::vector<Event> events;
  std::optional<std::uint64_t> spot;  ///< Where the syntax is broken, if that is the failure.
  std::vector<std::string> notes;

  /// `expectation` is the one that was missed, if one was.
  static Core of(const trace::Trace& trace, const Relatives& relatives, const Findings& findings,
                 const model::Finding& failure, const check::Expectation* expectation);
};

/// A few events outside the core that are like its anchor but have no fault, the best first.
std::vector<Event> healthy_neighbours(const trace::Trace& trace, const Core& core,
                                      const Oracle& oracle);

}  // namespace tracevet::reduce
