#pragma once

#include <map>
#include <string>

#include "backend/registry.hpp"
#include "integrate/environment.hpp"
#include "model/run_report.hpp"

namespace tracevet::integrate {

/// The variables that tell PyTorch's tests which build this is: those of every back end that the
/// probe found built in, whichever is under test. Throws Error if the environment contradicts one,
/// or claims a back end that the build lacks.
Variables test_variables(const backend::Registry& registry, const model::Facts& facts);

/// The part of that check which needs no PyTorch, and so can come before an hour of building.
void require_no_contradiction(const backend::Profile& profile);

/// The platforms that a disabled-tests file may name, each with whether this run is on it.
std::map<std::string, bool> platforms_of(const backend::Registry& registry,
                                         const model::Facts& facts);

}  // namespace tracevet::integrate
