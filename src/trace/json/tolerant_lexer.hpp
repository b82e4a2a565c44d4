#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tracevet::trace {

constexpr std::string_view events_key = "\"traceEvents\"";

/// Where a JSON value stands, which decides what may follow it.
enum class Position : std::uint8_t { key, member, element };

/// Looks ahead in text that may be broken, to guess what its writer meant. It remembers whether it
/// ever looked past the end, since more text could then change the guess.
class TolerantLexer {
 public:
  static constexpr int end = -1;

  /// After `patience` looks at a character it throws LimitPassed. Guesses can cover the same text
  /// again and again, and this is what keeps reading linear.
  TolerantLexer(std::string_view text, std::int64_t patience) : text_(text), patience_(patience) {}

  std::string_view text() const { return text_; }
  std::int64_t patience() const { return patience_; }
  bool saw_end() const { return saw_end_; }
  void forget_end() { saw_end_ = false; }

  int at(std::size_t index) {
    if (--patience_ < 0) give_up();
    if (index < text_.size()) return static_cast<unsigned char>(text_[index]);
    saw_end_ = true;
    return end;
  }

  std::size_t after_space(std::size_t index);

  struct StringEnd {
    std::size_t index;
    bool has_quote;  ///< If not, the closing quote is missing and belongs at `index`.
  };

  /// Where the string whose content starts at `from` ends. Valid JSON always gets its true end.
  std::optional<StringEnd> string_end(std::size_t from, Position position);

  /// Where a value without quotes or brackets ends.
  std::size_t token_end(std::size_t from, Position position);

  /// Whether what follows a value in this position could start at `index`.
  bool may_follow(std::size_t index, Position position);

  // Where reading can resume after something unreadable at `from`: at worst, the end of the text.
  std::size_t next_event(std::size_t from);
  std::size_t next_header_key(std::size_t from);

 private:
  [[noreturn]] static void give_up();
  std::optional<StringEnd> guess_string_end(std::size_t from, Position position);
  std::size_t unescaped_quote(std::size_t from);
  bool starts_key(std::size_t index);
  bool closes_container(std::size_t index);
  bool starts_line(std::size_t index) const;
  /// The index of the last character before `index` that is not white space, or else 0.
  std::size_t before_space(std::size_t index) const;

  std::string_view text_;
  std::int64_t patience_;
  bool saw_end_ = false;
};

}  // namespace tracevet::trace
