#pragma once

#include <string>
#include <vector>

#include "model/catalogue.hpp"

namespace tracevet::suite {

/// The built-in scenarios by name, read from their files with no Python.
std::vector<model::Topic> list_scenarios();

/// The names that match any of the globs, or all if there are none.
/// Throws Error, with a suggestion, if a glob matches no scenario.
std::vector<std::string> select_scenarios(const std::vector<std::string>& globs);

}  // namespace tracevet::suite
