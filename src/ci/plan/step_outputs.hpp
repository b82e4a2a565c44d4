#pragma once

#include <string>
#include <string_view>

#include "model/plan.hpp"

namespace tracevet::ci {

/// The output that is "true" or "false" for this job.
std::string run_output(std::string_view job);

/// The lines for GITHUB_OUTPUT. They hold text from the configuration only, none from the event.
std::string step_outputs(const model::Plan& plan);

/// Appends to the file that the variable names, if it is set.
void append_to_step_file(const char* variable, std::string_view text);

}  // namespace tracevet::ci
