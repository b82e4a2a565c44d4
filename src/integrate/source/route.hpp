#pragma once

#include <vector>

#include "integrate/integrate.hpp"

namespace tracevet::integrate {

/// Builds the host with the candidate in it, then runs the upstream tests and the suite. The
/// results start with these `notices`.
model::Integration test_from_source(const backend::Registry& registry,
                                    const check::Checker& checker, const Settings& settings,
                                    const Options& options, std::vector<model::Notice> notices);

/// The steps that this would take.
model::Integration plan_from_source(const Settings& settings, const Options& options,
                                    std::vector<model::Notice> notices);

}  // namespace tracevet::integrate
