#include "report/html/page.hpp"

#include <fmt/format.h>

#include "report/markup.hpp"
#include "util/embedded.hpp"
#include "util/suggest.hpp"

namespace tracevet::report::html {
namespace {

constexpr std::size_t most_lines = 50;
constexpr std::size_t line_width = 800;

// The policy lets the page fetch nothing, whatever it holds.
constexpr std::string_view layout = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tracevet: {tally}</title>
<style>
{style}</style>
</head>
<body>
<header>
<h1>tracevet <span class="verdict {tone}">{verdict}</span> <span class="tally">{tally}</span></h1>
{sources}{notices}</header>
{content}<script>
{script}</script>
</body>
</html>
)";

std::string_view asset(std::string_view name) {
  return util::find_named(util::embedded_files(), &util::EmbeddedFile::path, "file",
                          fmt::format("src/report/html/{}", name))
      .content;
}

template <typename Items, typename Line>
std::string list(std::string_view name, const Items& items, Line line) {
  if (items.empty()) return "";
  std::string html = fmt::format("<ul class=\"{}\">\n", name);
  for (const auto& item : std::span(items).first(std::min(items.size(), most_lines)))
    html += line(item) + '\n';
  if (items.size() > most_lines)
    html += fmt::format("<li>and {} more</li>\n", items.size() - most_lines);
  return html + "</ul>\n";
}

}  // namespace

std::string frame(const Page& page) {
  std::string sources = list("sources", page.sources, [](const auto& source) {
    return fmt::format("<li><code>{}</code> {}</li>", markup_text(source.first, line_width / 2),
                       markup_text(source.second, line_width / 2));
  });
  if (page.sources.size() > 4) {
    sources = fmt::format("<details><summary>{} runs</summary>\n{}</details>\n",
                          page.sources.size(), sources);
  }
  const std::string notices = list("notices", page.notices, [](const model::Notice& notice) {
    return fmt::format("<li class=\"{0}\"><b>{0}</b> {1}</li>", name_of(notice.severity),
                       markup_text(notice.message, line_width));
  });
  return fmt::format(
      layout, fmt::arg("tally", markup_text(page.tally)),
      fmt::arg("tone", page.fails ? "bad" : "good"), fmt::arg("verdict", markup_text(page.verdict)),
      fmt::arg("sources", sources), fmt::arg("notices", notices), fmt::arg("content", page.content),
      fmt::arg("style", asset("report.css")), fmt::arg("script", asset("report.js")));
}

}  // namespace tracevet::report::html
