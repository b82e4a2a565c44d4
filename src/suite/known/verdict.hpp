#pragma once

// What the known failures that apply to a test, the user's first, make of the attempts at it.

#include <optional>
#include <span>
#include <vector>

#include "suite/known/entry.hpp"

namespace tracevet::suite {

using KnownEntries = std::span<const KnownEntry>;

/// What stands for an attempt, if the test is not to run.
std::optional<model::Outcome> skipped_by(KnownEntries known);

/// The failures that no entry excuses.
std::vector<model::Failure> unexcused(const model::Outcome& outcome, KnownEntries known);

/// A surprise gets one more attempt, and a failure that may be flaky two.
bool needs_retry(std::span<const model::Outcome> attempts, KnownEntries known);

/// Gives `test` its verdict, and the outcome that decided it: one that failed, if any did. What is
/// out of date in the entries goes to `notices`.
model::Result settle(model::Result test, std::span<const model::Outcome> attempts,
                     KnownEntries known, std::vector<model::Notice>& notices);

}  // namespace tracevet::suite
