#pragma once

#include <string_view>

#include "check/expect/expectation.hpp"
#include "check/rule.hpp"

namespace tracevet::check {

/// Stands for a rule's id in the findings of expectations.
constexpr std::string_view expectation_id = "expectation";

/// What `explain` says of expectations. It has no check of its own.
Rule expectation_rule();

/// One finding if the expectation is missed, which shows what was there instead.
/// The trace must have been read with the expectation's `args`.
std::vector<Found> judge(const Expectation& expectation, const Trace& trace, std::size_t examples);

}  // namespace tracevet::check
