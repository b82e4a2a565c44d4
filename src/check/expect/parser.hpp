#pragma once

#include <string_view>
#include <vector>

#include "check/expect/expectation.hpp"

namespace tracevet::check {

/// Throws an Error that cites the spec, and the column and word at fault. It refuses what could
/// never select anything, which `count=0` would otherwise turn into a pass.
std::vector<Clause> parse_clauses(std::string_view spec);

/// How a term reads its own value and an event's. "nan" and "inf" are only words.
std::optional<long double> parse_number(std::string_view text);

}  // namespace tracevet::check
