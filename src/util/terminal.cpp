#include "util/terminal.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <sys/ioctl.h>
#include <unistd.h>

#include "util/error.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace tracevet::util {
namespace {

std::FILE* file_of(Stream stream) { return stream == Stream::out ? stdout : stderr; }

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

bool is_terminal(Stream stream) {
  return isatty(fileno(file_of(stream))) != 0 && variable("TERM") != "dumb";
}

Palette Palette::of(Stream stream) {
  Palette palette;
  palette.enabled_ = is_terminal(stream) && variable("NO_COLOR").empty();
  return palette;
}

std::string Palette::operator()(Colour colour, std::string_view text) const {
  constexpr std::array codes{"1;31", "1;33", "1;32", "1;34", "1", "2"};
  if (!enabled_) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), text);
}

void print(Stream stream, std::string_view text) { print_verbatim(stream, mask_secrets(text)); }

void print_verbatim(Stream stream, std::string_view text) {
  std::FILE* file = file_of(stream);
  const bool written =
      std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
  if (!written && stream == Stream::out) {
    throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

void show_status(std::string_view text) {
  if (!is_terminal(Stream::err)) return;
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 2;
  print(Stream::err,
        "\r\x1b[K" + shorten(printable(mask_secrets(text)), known ? size.ws_col - 2 : 78));
}

}  // namespace tracevet::util
