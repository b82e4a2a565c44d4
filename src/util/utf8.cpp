#include "util/utf8.hpp"

#include <iterator>

#include <utf8.h>

namespace tracevet::util {

std::optional<CodePoint> decode_utf8(std::string_view text) {
  constexpr std::size_t longest_character = 4;
  const std::string_view head = text.substr(0, longest_character);
  const auto* next = head.begin();
  if (utf8::find_invalid(head.begin(), head.end()) == next) return std::nullopt;
  const char32_t value = utf8::unchecked::next(next);
  return CodePoint{value, static_cast<std::size_t>(next - head.begin())};
}

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

std::string valid_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string valid;
  utf8::unchecked::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return valid;
}

std::string utf16_to_utf8(std::u16string_view utf16) {
  std::u16string_view rest = utf16;
  std::string text;
  while (!rest.empty()) {
    const bool is_pair = rest.size() > 1 && is_high_surrogate(rest[0]) && is_low_surrogate(rest[1]);
    if (is_pair) {
      utf8::utf16to8(rest.begin(), rest.begin() + 2, std::back_inserter(text));
    } else {
      utf8::unchecked::append(rest.front(), std::back_inserter(text));
    }
    rest.remove_prefix(is_pair ? 2 : 1);
  }
  return text;
}

}  // namespace tracevet::util
