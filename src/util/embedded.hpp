#pragma once

#include <span>
#include <string_view>

namespace tracevet::util {

struct EmbeddedFile {
  std::string_view path;  ///< Relative to the project's root.
  std::string_view content;
};

/// The files that cmake/embed.cmake compiled in, sorted by path.
std::span<const EmbeddedFile> embedded_files();

}  // namespace tracevet::util
