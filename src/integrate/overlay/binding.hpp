#pragma once

#include <filesystem>
#include <string>

#include "integrate/environment.hpp"
#include "integrate/installation.hpp"

namespace tracevet::integrate {

/// Starts a worker with this environment, and reads in its memory where PyTorch's calls to Kineto
/// lead. That a library is loaded proves nothing. Throws Error unless they lead to `candidate`.
void prove_binding(const std::filesystem::path& candidate, const Installation& pytorch,
                   const std::string& python, const Variables& environment);

}  // namespace tracevet::integrate
