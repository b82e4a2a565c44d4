#pragma once

#include "cli/command.hpp"
#include "model/results_file.hpp"

namespace tracevet::cli {

/// Shows results, says on standard error what could not be tested, and gives their exit status.
ExitStatus conclude(const Context& context, model::Results results);

}  // namespace tracevet::cli
