#include "cli/command.hpp"

#include <fmt/format.h>

#include "util/terminal.hpp"

namespace tracevet::cli {

void complain(std::string_view message) {
  util::show_status("");
  const std::string label = util::Palette::of(util::Stream::err)(util::Colour::red, "error");
  util::print(util::Stream::err, fmt::format("tracevet: {}: {}\n", label, message));
}

}  // namespace tracevet::cli
