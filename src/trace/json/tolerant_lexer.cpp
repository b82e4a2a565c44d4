#include "trace/json/tolerant_lexer.hpp"

#include "trace/json/syntax.hpp"
#include "trace/limits.hpp"

namespace tracevet::trace {
namespace {

/// Bounds the search for the end of a broken string.
constexpr std::size_t longest_broken_string = 64 << 10;

bool is_one_of(int character, std::string_view set) {
  return character > 0 && set.find(static_cast<char>(character)) != std::string_view::npos;
}

int change_of_depth(int character) {
  if (character == '{' || character == '[') return 1;
  return character == '}' || character == ']' ? -1 : 0;
}

bool is_word_character(int character) {
  const int letter = character | 0x20;
  return (letter >= 'a' && letter <= 'z') || is_digit(character) || character == '_';
}

}  // namespace

void TolerantLexer::give_up() {
  throw LimitPassed("it is so garbled that the search for its events passed the limit on effort");
}

std::size_t TolerantLexer::after_space(std::size_t index) {
  while (is_space(at(index))) ++index;
  return index;
}

std::size_t TolerantLexer::before_space(std::size_t index) const {
  while (index > 0 && is_space(text_[index - 1])) --index;
  return index == 0 ? 0 : index - 1;
}

bool TolerantLexer::starts_line(std::size_t index) const {
  const std::size_t previous = before_space(index);
  return text_.substr(previous, index - previous).find('\n') != std::string_view::npos;
}

std::size_t TolerantLexer::unescaped_quote(std::size_t from) {
  for (int next = at(from); next != '"' && next != end; next = at(from)) {
    from += next == '\\' ? 2 : 1;
  }
  return from;
}

bool TolerantLexer::starts_key(std::size_t index) {
  if (at(index) == '"') return at(after_space(unescaped_quote(index + 1) + 1)) == ':';
  // One that lost its opening quote.
  const std::size_t first = index;
  while (is_word_character(at(index)) || (index > first && at(index) == ' ')) ++index;
  return index > first && at(index) == '"' && at(index + 1) == ':';
}

bool TolerantLexer::closes_container(std::size_t index) {
  if (!is_one_of(at(index), "}]")) return false;
  const std::size_t next = after_space(index + 1);
  return at(next) == end || is_one_of(at(next), ",}]{") || (next > index + 1 && starts_key(next));
}

bool TolerantLexer::may_follow(std::size_t index, Position position) {
  const std::size_t next = after_space(index);
  if (position == Position::key) return at(next) == ':';
  if (at(next) == end || closes_container(next)) return true;
  if (position == Position::element) return at(next) == ',' || starts_line(next);
  if (at(next) != ',') return next > index && at(next) == '"' && starts_key(next);
  const std::size_t key = after_space(next + 1);
  return at(key) == end || is_one_of(at(key), ",}") || starts_key(key) || saw_end_;
}

std::optional<TolerantLexer::StringEnd> TolerantLexer::string_end(std::size_t from,
                                                                  Position position) {
  const std::size_t quote = unescaped_quote(from);
  const bool found = quote < text_.size();
  if (found && may_follow(quote + 1, position)) return StringEnd{quote, true};
  if (const auto guess = guess_string_end(from, position)) return guess;
  // Whatever is wrong may lie after the string.
  return found ? std::optional(StringEnd{quote, true}) : std::nullopt;
}

std::optional<TolerantLexer::StringEnd> TolerantLexer::guess_string_end(std::size_t from,
                                                                        Position position) {
  // Text that was pasted in raw is often JSON itself, so an end inside brackets is a last resort.
  std::optional<StringEnd> inside_brackets;
  int depth = 0;
  bool passed_quote = false;
  for (std::size_t index = from; index < from + longest_broken_string; ++index) {
    const int next = at(index);
    if (next == end || (next == '\n' && inside_brackets)) break;
    depth += change_of_depth(next);
    if (next != '"') continue;

    if (may_follow(index + 1, position)) {
      if (depth <= 0) return StringEnd{index, true};
      if (!inside_brackets) inside_brackets = StringEnd{index, true};
    } else if (depth <= 0 && starts_key(index)) {
      const std::size_t comma = before_space(index);
      const bool after_comma = comma >= from && text_[comma] == ',';
      if (after_comma && depth == 0 && !passed_quote) return StringEnd{comma, false};
      if (starts_line(index)) break;  // Going on would swallow the rest of the event.
    }
    passed_quote = true;
  }
  return inside_brackets;
}

std::size_t TolerantLexer::token_end(std::size_t from, Position position) {
  std::size_t index = from;
  for (;; ++index) {
    const int next = at(index);
    if (next == ',') {
      // No key starts with a digit, so in an object this comma is part of a number.
      const bool within_number = position == Position::member && index > from &&
                                 is_digit(text_[index - 1]) && is_digit(at(index + 1));
      if (!within_number) break;
    } else if (next == end || next == 0 || is_one_of(next, "{}[]\"\n") ||
               (next == ':' && position == Position::key)) {
      break;
    }
  }
  while (index > from && is_space(text_[index - 1])) --index;
  return index;
}

std::size_t TolerantLexer::next_event(std::size_t from) {
  for (std::size_t index = from + 1; at(index) != end; ++index) {
    if (text_[index] == '{') {
      const char previous = text_[before_space(index)];
      const bool is_element = previous == ',' || (previous != ':' && starts_line(index));
      if (is_element && at(after_space(index + 1)) == '"') return index;
    } else if (text_[index] == ']' && (text_[before_space(index)] == '}' || starts_line(index))) {
      const std::size_t next = after_space(index + 1);
      if (at(next) == ',' ? starts_key(after_space(next + 1))
                          : at(at(next) == '}' ? after_space(next + 1) : next) == end) {
        return index;
      }
    }
  }
  return text_.size();
}

std::size_t TolerantLexer::next_header_key(std::size_t from) {
  for (std::size_t index = from + 1; at(index) != end; ++index) {
    if (text_[index] == '}' && at(after_space(index + 1)) == end) return index;
    if (text_[index] != '"') continue;
    if (text_.substr(index).starts_with(events_key)) return index;
    if (starts_line(index) && starts_key(index)) return index;
  }
  return text_.size();
}

}  // namespace tracevet::trace
