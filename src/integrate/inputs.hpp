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
/// The files whose changes git has been told to overlook: assume-unchanged and skip-worktree.
std::vector<std::string> overlooked_files(const std::filesystem::path& checkout);
/// A checkout may have traces, logs and builds lying about.
bool may_be_source(const std::filesystem::path& path);
bool is_named_as_source(const std::string& name);
/// Whether this file of the host's, named from its top, goes into a build of PyTorch.
bool is_host_code(const std::string& name);
/// Such files that git neither tracks nor ignores, in the user's host and outside its Kineto.
std::vector<std::string> new_host_code(const Settings& settings);
/// Keeps any report from replacing a file that the build reads.
void hold_sources(const Settings& settings);

/// A digest of the files that the candidate's checkout tracks, as they are now. It is the same on
/// any machine that has the same change, and so tells whether a build is of this candidate.
std::string identify_candidate(const Settings& settings);

/// The same with its submodules, and with the new files that git does not ignore.
std::string digest_candidate(const Settings& settings);

/// A digest of the recipe, of the scripts that its `commands` name, of what the set-up script
/// `changed`, and of the usual build variables.
std::string digest_recipe(const Settings& settings, const std::vector<std::string>& commands,
                          const Variables& changed);

}  // namespace tracevet::integrate
