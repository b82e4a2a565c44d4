#include "report/html/page.hpp"

#include <fmt/format.h>

#include "report/markup.hpp"
#include "util/embedded.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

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
<h1>tracevet <span class="badge {tone}">{verdict}</span> <span class="tally">{tally}</span></h1>
{sources}{steps}{notices}</header>
{content}<script>
{script}</script>
</body>
</html>
)";

std::string_view asset(std::string_view name) {
  const std::string path = fmt::format("src/report/html/{}", name);
  return util::find_named(util::embedded_files(), &util::EmbeddedFile::path, "file", path).content;
}

template <typename Item, typename Line>
std::string list(std::string_view name, const std::vector<Item>& items, Line line) {
  if (items.empty()) return "";
  std::string html = fmt::format("<ul class=\"{}\">\n", name);
  for (const Item& item : std::span(items).first(std::min(items.size(), most_lines)))
    html += line(item) + '\n';
  if (items.size() > most_lines)
    html += fmt::format("<li>and {} more</li>\n", items.size() - most_lines);
  return html + "</ul>\n";
}

/// Many are folded away, so that the matrix stays on the first screen.
std::string entries(const std::vector<Entry>& items, std::string_view noun) {
  constexpr std::size_t most_unfolded = 3;
  std::string html = list("entries", items, [](const Entry& entry) {
    return fmt::format("<li><code>{}</code> {}</li>", markup_text(entry.name, line_width / 4),
                       markup_text(entry.about, line_width / 2));
  });
  if (items.size() <= most_unfolded) return html;
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n",
                     util::count_of(items.size(), noun), html);
}

std::string notice_html(const model::Notice& notice) {
  return fmt::format(R"(<li class="{0}"><b>{0}</b> {1}</li>)", name_of(notice.severity),
                     markup_text(notice.message, line_width));
}

}  // namespace

void Page::leave_out(std::size_t count, std::string_view noun) {
  if (count == 0) return;
  notices.insert(notices.begin(),
                 {model::Severity::note,
                  fmt::format("to stay small, this page leaves out {}; the JSON results have all",
                              util::count_of(count, noun))});
}

std::string frame(const Page& page) {
  return fmt::format(layout, fmt::arg("tally", markup_text(page.tally)),
                     fmt::arg("tone", page.fails ? "bad" : "good"),
                     fmt::arg("verdict", markup_text(page.verdict)),
                     fmt::arg("sources", entries(page.sources, "run")),
                     fmt::arg("steps", entries(page.steps, "step")),
                     fmt::arg("notices", list("notices", page.notices, notice_html)),
                     fmt::arg("content", page.content), fmt::arg("style", asset("report.css")),
                     fmt::arg("script", asset("report.js")));
}

std::string filters(std::string_view controls) {
  return fmt::format(R"html(<div id="filters" hidden>{}
<input type="search" id="search" placeholder="Filter (/)" aria-label="Filter by name">
</div>
)html",
                     controls);
}

}  // namespace tracevet::report::html
