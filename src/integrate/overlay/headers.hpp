#pragma once

#include <filesystem>

namespace tracevet::integrate {

/// The folder with libkineto.h: the one named, or its like in a checkout or an install prefix.
/// Throws Error if there is none.
std::filesystem::path find_header_folder(const std::filesystem::path& named);

/// PyTorch's own code was compiled against the `installed` headers, so another Kineto can stand in
/// only if it has the same. Throws an Error that shows where they differ, and what to do instead.
void require_same_headers(const std::filesystem::path& candidate,
                          const std::filesystem::path& installed);

}  // namespace tracevet::integrate
