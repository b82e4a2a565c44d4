#include "cli/command.hpp"

#include "report/format.hpp"
#include "util/suggest.hpp"
#include "util/terminal.hpp"

namespace tracevet::cli {

void Context::show(const model::Document& document) const {
  const auto& chosen = util::find_named(report::formats, &report::Format::name, "format", format);
  util::show_status("");
  util::print(util::Stream::out, chosen.render(document, util::Palette::of(util::Stream::out)));
}

void complain(std::string_view message) {
  util::show_status("");
  const std::string label = util::Palette::of(util::Stream::err)(util::Colour::red, "error");
  util::print(util::Stream::err, fmt::format("tracevet: {}: {}\n", label, message));
}

}  // namespace tracevet::cli
