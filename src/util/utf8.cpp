#include "util/utf8.hpp"

#include <array>
#include <bit>

namespace tracevet::util {

std::optional<CodePoint> decode_utf8(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return CodePoint{lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return std::nullopt;

  char32_t value = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    value = (value << 6) | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = is_high_surrogate(value) || is_low_surrogate(value);
  if (value < smallest.at(size) || value > 0x10FFFF || is_surrogate) return std::nullopt;
  return CodePoint{value, size};
}

void append_utf8(std::string& text, char32_t character) {
  if (character < 0x80) {
    text += static_cast<char>(character);
    return;
  }
  const int followers = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> followers) | (character >> (6 * followers)));
  for (int shift = 6 * (followers - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | ((character >> shift) & 0x3F));
  }
}

}  // namespace tracevet::util
