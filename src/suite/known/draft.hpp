#pragma once

#include <span>
#include <string>
#include <vector>

#include "suite/known/list.hpp"

namespace tracevet::suite {

/// An expectation with `*` for what its scenario measured: ids, fractions and long numbers.
std::string without_measurements(std::string text);

/// A glob for the symptom, without what varies from run to run.
std::string generalise(std::string_view symptom);

/// The entry that would excuse these symptoms of a result, for the next 90 days.
KnownEntry draft_entry(const model::Result& result, std::span<const std::string> symptoms,
                       const Circumstances& circumstances);

/// One for each failure of the run that `known` does not excuse yet.
std::vector<KnownEntry> draft_entries(const model::RunReport& run, const KnownFailures& known,
                                      Warnings warnings);

}  // namespace tracevet::suite
