#pragma once

#include <variant>

#include "integrate/change/choice.hpp"
#include "integrate/integrate.hpp"

namespace tracevet::integrate {

/// Builds Kineto alone, without and with the change, runs the suite on each, and compares. A dry
/// run only chooses. Throws Error, or util::Interrupted. The candidate is only read.
std::variant<model::Integration, Obstacle> test_by_overlay(const backend::Registry& registry,
                                                           const check::Checker& checker,
                                                           const Settings& settings,
                                                           const Options& options);

}  // namespace tracevet::integrate
