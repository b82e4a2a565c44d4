#pragma once

#include <string_view>
#include <vector>

#include "model/catalogue.hpp"

namespace tracevet::check {

/// Each rule, with its explanation.
std::vector<model::Topic> describe_rules();
/// Those, and what a finding may name in place of one: expectations, and the rules of a run.
std::vector<model::Topic> describe_all();

/// What the `rule` of a finding means. Throws Error, with a suggestion, if it is unknown.
model::Topic explain(std::string_view id);

}  // namespace tracevet::check
