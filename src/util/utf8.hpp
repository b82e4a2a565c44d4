#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tracevet::util {

struct CodePoint {
  char32_t value;
  std::size_t size;  ///< In bytes.
};

/// The first character of a text that is not empty, unless it is badly encoded.
std::optional<CodePoint> decode_utf8(std::string_view text);
bool is_utf8(std::string_view text);
/// With U+FFFD for whatever is badly encoded.
std::string valid_utf8(std::string_view text);
/// A lone surrogate comes out as bytes that are not valid.
std::string utf16_to_utf8(std::u16string_view utf16);

constexpr bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit <= 0xDBFF; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit <= 0xDFFF; }

}  // namespace tracevet::util
