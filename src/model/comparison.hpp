#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "model/run_report.hpp"

namespace tracevet::model {

struct ComparisonTotals {
  std::string stock;  ///< The folder of the whole run, as is the next. Empty if there was none.
  std::string candidate;
  std::uint64_t compared = 0;
  std::uint64_t broke = 0;
  std::uint64_t fixed = 0;
  std::set<std::string> backends;  ///< Those on which something was compared.
};

/// What a candidate did to a run.
struct Comparison {
  /// The candidate's run, with only the results that it broke, fixed or drew a new warning from,
  /// and only their new findings. Their verdicts are against the stock run.
  RunReport changes;
  ComparisonTotals totals;
};

Comparison compare(const RunReport& candidate, const RunReport& stock);

/// The failures of `after` that `before` lacks, or has less badly.
std::vector<Failure> new_or_worse(const Outcome& after, const Outcome& before);

}  // namespace tracevet::model
