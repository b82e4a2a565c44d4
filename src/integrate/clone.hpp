#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "integrate/git.hpp"
#include "util/file.hpp"

// The checkouts that tracevet makes for itself, and resets as it likes.

namespace tracevet::integrate {

using Tell = std::function<void(const std::string&)>;

/// tracevet's notes are in the git folder, where they do not show as changes.
std::filesystem::path notes_of_clone(const std::filesystem::path& clone);
/// Throws Error if the folder has files, and is no clone of tracevet's.
void require_own_clone(const std::filesystem::path& clone);
void mark_as_clone(const std::filesystem::path& clone);

/// Shuts other runs out of a checkout, a clone or the user's own. Throws Error if one is there.
util::File lock_checkout(const std::filesystem::path& checkout, const std::filesystem::path& notes);

/// Keeps a copy of `file` as `displaced`/NAME.DIGEST, where nothing ever replaces or removes it.
/// Returns false if there is no such file, or that text is there already.
bool keep_copy(const std::filesystem::path& file, const std::filesystem::path& displaced,
               const std::string& name);
/// Copies these files of a clone that is about to be reset, and says where to.
void keep_copies(const std::filesystem::path& clone, const Git::Words& names, const Tell& tell);
/// Copies each file that a forced checkout of `commit` would lose.
void keep_what_a_reset_destroys(const std::filesystem::path& clone, const std::string& commit,
                                const Tell& tell);

}  // namespace tracevet::integrate
