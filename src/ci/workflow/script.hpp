#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ci/settings/pipeline.hpp"

namespace tracevet::ci {

/// "tracevet NAME", with `--config` unless the file is the default one.
std::string tracevet_command(std::string_view name, const std::string& config_path);

/// The lines that install tracevet from `source` with `python`'s pip.
std::string install_lines(const Pipeline& pipeline, const std::string& source,
                          std::string_view python);

/// The job's environment, without its secrets.
std::vector<std::pair<std::string, std::string>> variables_of(const Job& job);

/// All that the job does, as one bash script, so that what its set-up activates or sources lasts.
std::string job_script(const Pipeline& pipeline, const Job& job, const std::string& config_path);

}  // namespace tracevet::ci
