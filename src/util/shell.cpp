#include "util/shell.hpp"

#include <algorithm>
#include <cctype>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::util {
namespace {

bool is_plain(unsigned char character) {
  return std::isalnum(character) != 0 ||
         std::string_view("_-+=.,/:@%").find(static_cast<char>(character)) != std::string::npos;
}

std::string shell_quote(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  // $'...' is the only form that can spell a control character on one harmless line.
  const bool spell_out = printable(word) != word;
  std::string quoted = spell_out ? "$'" : "'";
  for (const char character : word) {
    if (spell_out && !is_plain(character)) {
      quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(character));
    } else if (character == '\'') {
      quoted += "'\\''";
    } else {
      quoted += character;
    }
  }
  return quoted + '\'';
}

}  // namespace

std::string shell_join(std::span<const std::string> words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_quote);
  return join(quoted, " ");
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (const char character : text) {
    if (open_quote == 0 && std::isspace(static_cast<unsigned char>(character)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (character == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (character == '"' || character == '\'')) {
      open_quote = character;
    } else {
      words.back() += character;
    }
  }
  if (open_quote != 0) throw Error("a {} quote is not closed", open_quote);
  return words;
}

}  // namespace tracevet::util
