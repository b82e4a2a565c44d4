#pragma once

#include <filesystem>
#include <vector>

#include "suite/known/entry.hpp"

namespace tracevet::integrate {

/// A known failure that skips each node id of the file, which lists them one a line or is a bash
/// script with an array of them. The comment after an id, or else the one above it, is the reason.
/// Throws Error for anything in the list that is no node id.
std::vector<suite::KnownEntry> read_deselected(const std::filesystem::path& file);

}  // namespace tracevet::integrate
