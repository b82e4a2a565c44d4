#include "report/html/html.hpp"

#include <fmt/format.h>

#include "report/html/board.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"

namespace tracevet::report {
namespace {

constexpr std::size_t detail_width = 200;

constexpr std::string_view differences_layout = R"(<main class="differences">
{}<div class="scroller"><table>
<thead><tr><th scope="col">in</th><th scope="col">what</th><th scope="col">A</th><th scope="col">B</th></tr></thead>
<tbody>
{}</tbody>
</table></div>
<p id="shown" role="status"></p>
</main>
)";

std::string difference_html(const model::Difference& each) {
  return fmt::format(
      "<tr><th scope=\"row\">{}</th><th scope=\"row\">{}<small>{}</small></th>"
      "<td>{}</td><td>{}</td></tr>\n",
      markup_text(group_of(each)), markup_text(each.subject),
      markup_text(each.detail, detail_width), markup_text(model::text_of(each.a)),
      markup_text(model::text_of(each.b)));
}

}  // namespace

std::string Html::render(const model::Summary& summary) {
  html::Page page{.fails = summary.fails(),
                  .verdict = summary.fails() ? "failed" : "passed",
                  .tally = tally(summary),
                  .notices = notices_of(summary)};
  for (const model::Source& source : summary.sources) {
    page.sources.push_back({source.path, describe(source)});
    for (const model::Step& step : source.steps) page.steps.push_back({step.name, describe(step)});
  }
  add_board(summary, page);
  return frame(page);
}

std::string Html::render(const model::DiffReport& diff) {
  const bool differs = !diff.differences.empty();
  html::Page page{
      .fails = differs,
      .verdict = differs ? "different" : "alike",
      .tally = tally(diff),
      .sources = {{"A: " + diff.a.path, diff.a.summary}, {"B: " + diff.b.path, diff.b.summary}}};
  for (const std::string& note : diff.notes) page.notices.push_back({model::Severity::note, note});

  std::string rows;
  std::size_t shown = 0;
  for (; shown < diff.differences.size() && rows.size() < html::content_budget; ++shown)
    rows += difference_html(diff.differences[shown]);
  page.leave_out(diff.differences.size() - shown, "row");
  if (differs) page.content = fmt::format(differences_layout, html::filters(""), rows);
  return frame(page);
}

}  // namespace tracevet::report
