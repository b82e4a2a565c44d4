#pragma once

#include <filesystem>

#include "integrate/environment.hpp"
#include "integrate/source/steps.hpp"

namespace tracevet::integrate {

/// Sources the script in `folder`, and makes the environment that it leaves this process's own.
/// Returns the variables that it set or changed. Throws Error if it fails.
Variables source_script(const std::filesystem::path& script, const std::filesystem::path& folder,
                        Steps& steps);

}  // namespace tracevet::integrate
