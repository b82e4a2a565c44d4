#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tracevet::util {

enum class Stream : std::uint8_t { out, err };
enum class Colour : std::uint8_t { red, yellow, green, blue, bold, dim };

bool is_terminal(Stream stream);

/// Colours text, or leaves it alone.
class Palette {
 public:
  /// Has colours if the stream is a terminal and NO_COLOR is not set.
  static Palette of(Stream stream);

  std::string operator()(Colour colour, std::string_view text) const;

 private:
  bool enabled_ = false;
};

/// Writes at once, with secrets masked. Throws Error if standard output cannot take it, as on a
/// full disk.
void print(Stream stream, std::string_view text);
/// For what a program reads back, and would not work with a mask in it.
void print_verbatim(Stream stream, std::string_view text);

/// Replaces the passing status line on standard error; empty text clears it. Does nothing unless
/// that is a terminal.
void show_status(std::string_view text);

}  // namespace tracevet::util
