#include "diff/steady_name.hpp"

#include <algorithm>

#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::diff {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";
constexpr std::string_view hash_letters = "0123456789abcdefghijklmnopqrstuvwxyz";

bool is_all(std::string_view word, std::string_view letters) {
  return !word.empty() && word.find_first_not_of(letters) == std::string_view::npos;
}

bool is_in_word(char letter) {
  return hash_letters.find(letter) != std::string_view::npos || (letter >= 'A' && letter <= 'Z');
}

std::string_view steady_word(std::string_view word, std::string_view before) {
  constexpr std::size_t shortest_hash = 32;
  if (word.starts_with("0x") && is_all(word.substr(2), hex_digits)) return "0x…";
  if (before.ends_with('#') && is_all(word, digits)) return "N";
  if (word.size() >= shortest_hash && is_all(word, hash_letters)) return "…";
  return word;
}

}  // namespace

std::string bounded_name(std::string_view name) {
  constexpr std::size_t digest_size = 12;
  if (name.size() <= longest_name) return std::string(name);
  return util::shorten(name, longest_name) + util::sha256(name).substr(0, digest_size);
}

std::string steady_name(std::string_view name) {
  std::string steady;
  while (!name.empty()) {
    const std::string_view word(name.begin(), std::ranges::find_if_not(name, is_in_word));
    steady += word.empty() ? name.substr(0, 1) : steady_word(word, steady);
    name.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return bounded_name(steady);
}

std::string steady_frame_name(std::string_view name) {
  // Python code is named "FOLDER/FILE(LINE): FUNCTION"; built-ins and modules are not.
  const std::size_t close = name.rfind("): ");
  const std::size_t open = name.rfind('(', close);
  if (close == std::string_view::npos || open == std::string_view::npos) return steady_name(name);
  const std::string_view path = name.substr(0, open);
  return steady_name(path.substr(path.find_last_of("/\\") + 1)) +
         steady_name(name.substr(close + 1));
}

}  // namespace tracevet::diff
