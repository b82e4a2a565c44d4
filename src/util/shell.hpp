#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tracevet::util {

/// One line that a shell reads back as exactly these words.
std::string shell_join(std::span<const std::string> words);

/// Splits at white space outside single or double quotes, which are removed. A backslash is an
/// ordinary character. Throws Error if a quote is left open.
std::vector<std::string> split_words(std::string_view text);

}  // namespace tracevet::util
