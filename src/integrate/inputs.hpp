#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "integrate/git.hpp"
#include "integrate/settings.hpp"

namespace tracevet::integrate {

enum class Submodules : std::uint8_t { include, leave_out };

bool is_in_git(const std::filesystem::path& folder);
/// Those that git does not ignore, and that no run of tracevet wrote. Outside git, all files.
std::vector<std::string> untracked_files(const std::filesystem::path& folder,
                                         Submodules submodules = Submodules::include);
/// A checkout may have traces, logs and builds lying about.
bool may_be_source(const std::filesystem::path& path);
/// Keeps any report from replacing a file that the build reads.
void hold_sources(const Settings& settings);

/// A digest of the files that the candidate's checkout tracks, as they are now. It is the same on
/// any machine that has the same change, and so tells whether a build is of this candidate.
std::string identify_candidate(const Settings& settings);

/// The same with its submodules, and with the new files that git does not ignore.
std::string digest_candidate(const Settings& settings);

/// A digest of the recipe, of what the set-up script `changed`, and of the usual build variables.
std::string digest_recipe(const Settings& settings, const Variables& changed);

}  // namespace tracevet::integrate
