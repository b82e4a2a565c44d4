#pragma once

#include "ci/plan/event.hpp"
#include "ci/plan/repository.hpp"

namespace tracevet::ci {

/// Fills in what the flags left open with what would happen to the current branch: a pull request
/// into the default branch or, on that branch itself, a push.
void suppose_from_checkout(Event& event, const Repository& repository);

}  // namespace tracevet::ci
