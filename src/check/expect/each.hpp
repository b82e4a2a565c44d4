#pragma once

#include <vector>

#include "check/expect/selector.hpp"

namespace tracevet::check {

/// By event: whether it is one of the scopes, and the clause is missed under it. The clause is also
/// missed where it selects an event that `is_unmet`, which is by event too.
///
/// However deeply the scopes nest, each event is counted about once.
std::vector<bool> find_unmet(Selector& selector, std::vector<Event> scopes, const Clause& clause,
                             const std::vector<bool>& is_unmet);

}  // namespace tracevet::check
