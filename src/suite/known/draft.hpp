#pragma once

#include <vector>

#include "suite/known/list.hpp"

namespace tracevet::suite {

/// For each result of the run that `known` does not excuse yet, the entry that would, for the next
/// 90 days. Findings of at least `failing` need an excuse too.
std::vector<KnownEntry> draft_entries(const model::RunReport& run, const KnownFailures& known,
                                      model::Severity failing);

}  // namespace tracevet::suite
