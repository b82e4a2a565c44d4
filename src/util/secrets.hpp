#pragma once

#include <string>
#include <string_view>

namespace tracevet::util {

/// Has the value masked from now on if the name looks like a secret's, and in any case the
/// credentials that are within it. This process's own variables need no call.
void note_variable(std::string_view name, std::string_view value);
/// Has the credentials of URLs, and the values in `API_TOKEN=...`, masked wherever else they occur.
void note_secrets_in(std::string_view text);

/// The text with `***` for each secret. `print`, `write_file` and `LogWriter` call it. For a format
/// that has a syntax, there is masked_formats.hpp.
std::string mask_secrets(std::string_view text);
/// Masks only noted values and the credentials of URLs, and guesses nothing from `name=value`.
std::string mask_known_secrets(std::string_view text);
/// Such text must never serve as a glob, in which the mask would match anything.
inline bool has_mask(std::string_view text) { return text.find("***") != std::string_view::npos; }

}  // namespace tracevet::util
