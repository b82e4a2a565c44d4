#include "report/finding_text.hpp"

#include <fmt/format.h>

#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report {

using util::Colour;
using util::printable;

std::string finding_text(const model::Finding& finding, const util::Palette& paint) {
  constexpr std::array colours{Colour::red, Colour::yellow, Colour::blue};
  const std::string rule = printable(finding.rule);
  const std::string label = fmt::format("{}[{}]", name_of(finding.severity), rule);
  std::string text =
      fmt::format("{}: {}\n", paint(colours.at(static_cast<std::size_t>(finding.severity)), label),
                  paint(Colour::bold, printable(finding.message)));
  text += examples_text(finding.examples, finding.path, paint);
  const std::string bullet = paint(Colour::blue, "=");
  if (!finding.impact.empty()) text += fmt::format("  {} {}\n", bullet, printable(finding.impact));
  // What no trace shows is no rule's.
  if (finding.path.empty()) return text;
  return text + fmt::format("  {} see `tracevet explain {}`\n", bullet, rule);
}

std::string quoted_lines(std::span<const std::string_view> lines) {
  std::string text;
  for (const std::string_view line : lines) text += fmt::format("  | {}\n", printable(line));
  return text;
}

std::string examples_text(std::span<const model::Example> examples, std::string_view path,
                          const util::Palette& paint) {
  std::string text;
  for (const model::Example& example : examples) {
    text += fmt::format("  {} {}  {}\n", paint(Colour::blue, "-->"),
                        printable(locate(example, path)), printable(example.text));
  }
  return text;
}

}  // namespace tracevet::report
