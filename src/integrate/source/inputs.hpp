#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "integrate/source/host.hpp"

namespace tracevet::integrate {

enum class Submodules : std::uint8_t { include, leave_out };

bool is_in_git(const std::filesystem::path& folder);
/// Those that git does not ignore, and that no run of tracevet wrote. Outside git, all files.
std::vector<std::string> untracked_files(const std::filesystem::path& folder,
                                         Submodules submodules = Submodules::include);
/// Keeps any report from replacing a file that the build reads.
void hold_sources(const SourceSettings& settings);

/// A digest of the files that the candidate's checkout tracks, as they are now. It is the same on
/// any machine that has the same change, and so tells whether a build is of this candidate.
std::string identify_candidate(const SourceSettings& settings);

/// A digest of the recipe, of what the set-up script `changed`, and of the usual build variables.
std::string digest_recipe(const SourceSettings& settings, const Variables& changed);
/// A digest of all that a build depends on, so far as tracevet can know it: that, the host at
/// `commit`, and the candidate.
std::string digest_inputs(const SourceSettings& settings, const Host& host,
                          const std::string& commit, const Variables& changed);

}  // namespace tracevet::integrate
