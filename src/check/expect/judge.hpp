#pragma once

#include <string_view>

#include "check/audit.hpp"
#include "check/expect/expectation.hpp"

namespace tracevet::check {

/// Stands for a rule's id in the findings of expectations.
constexpr std::string_view expectation_id = "expectation";

/// Reports one finding if the expectation is missed, which shows what was there instead.
/// The trace must have been read with the expectation's `args`.
void judge(const Expectation& expectation, const Trace& trace, Audit& audit);

}  // namespace tracevet::check
