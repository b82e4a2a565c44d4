#pragma once

// Fills in what tracevet 0.1 did not store. Its wording can no longer change, so this alone may
// read a message.

#include "model/result.hpp"

namespace tracevet::model::first_release {

/// It did not say which expectation a finding missed, but listed both in one order.
void name_expectations(TraceReport& trace);
/// It stored only the reason why a test ended badly.
Failure failure_of(Status status, const std::string& reason);
/// It stored a verdict alone, which had replaced the outcome's status and reason.
void infer_outcome(Result& result);

}  // namespace tracevet::model::first_release
