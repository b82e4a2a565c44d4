#pragma once

#include <filesystem>
#include <string>

#include "ci/settings/pipeline.hpp"

namespace tracevet::ci {

/// The nearest folder, from the configuration's own upwards, that has .github or .git; else its
/// own.
std::filesystem::path project_folder(const Pipeline& pipeline);

/// The GitHub Actions workflow. It is the same text wherever the project is, and is called from.
std::string generate_workflow(const Pipeline& pipeline);

}  // namespace tracevet::ci
