#pragma once

#include <string>

#include "cli/command.hpp"
#include "suite/runner.hpp"

namespace tracevet::cli {

/// A line of news on standard error that stays there.
void announce(const std::string& line);

/// Has the run tell standard error how it is going.
void show_progress(const Context& context, suite::RunOptions& options);

}  // namespace tracevet::cli
