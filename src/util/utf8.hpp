#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tracevet::util {

constexpr char32_t replacement_character = 0xFFFD;

struct CodePoint {
  char32_t value;
  std::size_t size;  ///< In bytes.
};

/// The first character of a text that is not empty, unless it is badly encoded.
std::optional<CodePoint> decode_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t character);

constexpr bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit <= 0xDBFF; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit <= 0xDFFF; }

}  // namespace tracevet::util
