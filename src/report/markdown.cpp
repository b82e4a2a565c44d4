#include "report/markdown.hpp"

#include <fmt/format.h>

#include "report/markup.hpp"
#include "report/reduction_text.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

/// A summary, whose only markup is code between backticks.
std::string prose(std::string_view text) {
  std::string result;
  bool in_code = false;
  for (const char character : util::printable(text)) {
    if (character == '`') in_code = !in_code;
    const std::string_view special = in_code ? "|" : "|\\<[*&~$";
    if (special.find(character) != std::string_view::npos) result += '\\';
    result += character;
  }
  return result;
}

std::string section(const model::Topic& topic, std::string_view heading) {
  return fmt::format("{} {}\n\n{}\n\n{}\n", heading, prose(topic.name), prose(topic.summary),
                     util::trim(topic.explanation));
}

}  // namespace

std::string Markdown::render(const model::Catalogue& catalogue, const Style& /*style*/) {
  std::string title = catalogue.subject == "backends" ? "back ends" : catalogue.subject;
  title.front() += 'A' - 'a';
  std::string table = "| Name | Summary |\n|---|---|\n";
  std::string sections;
  for (const model::Topic& topic : catalogue.topics) {
    std::string name = prose('`' + topic.name + '`');
    if (!topic.explanation.empty()) {
      name = fmt::format("[{}](#{})", name, topic.name);
      sections += '\n' + section(topic, "##");
    }
    table += fmt::format("| {} | {} |\n", name, prose(topic.summary));
  }
  return fmt::format("# {}\n\n{}{}", title, table, sections);
}

std::string Markdown::render(const model::ReductionReport& report, const Style& /*style*/) {
  return markdown_block(reduction_text(report, {}));
}

std::string Markdown::render(const model::Topic& topic, const Style& /*style*/) {
  return section(topic, "#");
}

}  // namespace tracevet::report
