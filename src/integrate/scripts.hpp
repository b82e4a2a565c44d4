#pragma once

#include <string>
#include <vector>

#include "integrate/settings.hpp"

namespace tracevet::integrate {

/// The scripts that these lines of bash name by a whole path, or by one that starts with `~`,
/// $HOME or a variable for one of the user's folders. What those run in turn is not found.
std::vector<std::string> scripts_named_in(const std::vector<std::string>& commands,
                                          const Settings& settings);

}  // namespace tracevet::integrate
