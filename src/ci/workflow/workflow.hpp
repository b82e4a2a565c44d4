#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "ci/settings/pipeline.hpp"

namespace tracevet::ci {

/// The nearest folder, from the configuration's own upwards, that has .github or .git; else its
/// own.
std::filesystem::path project_folder(const Pipeline& pipeline);

/// The GitHub Actions workflow. It is the same text wherever the project is, and is called from.
std::string generate_workflow(const Pipeline& pipeline);
/// Whether the text starts as a generated workflow does.
bool is_generated_workflow(std::string_view text);

}  // namespace tracevet::ci
