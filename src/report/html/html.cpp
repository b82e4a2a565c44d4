#include "report/html/html.hpp"

#include <fmt/format.h>

#include "report/cause_text.hpp"
#include "report/html/board.hpp"
#include "report/html/panel.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"

namespace tracevet::report {
namespace {

constexpr std::size_t detail_width = 200;
constexpr std::array verdicts{"passed", "failed", "not tested"};  ///< By exit status.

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

std::string causes_html(std::string_view side, std::span<const model::Result> results,
                        html::Page& page) {
  const std::vector<model::Cause> causes = causes_of(results);
  const std::size_t shown = std::min(causes.size(), html::most_causes);
  page.leave_out(causes.size() - shown, "cause");
  std::string cards;
  for (const model::Cause& cause : std::span(causes).first(shown))
    cards += html::cause_card(cause, "");
  return cards.empty() ? ""
                       : fmt::format("<h2>Only {} fails so</h2>\n<nav>\n{}</nav>\n", side, cards);
}

}  // namespace

std::string Html::render(const model::Summary& summary, const Style& /*style*/) {
  html::Page page{.fails = summary.fails(),
                  .verdict = !summary.fails() && is_only_built(summary)
                                 ? "not tested"
                                 : verdicts.at(static_cast<std::size_t>(summary.exit_status())),
                  .tally = tally(summary),
                  .notices = notices_of(summary)};
  for (const model::Source& source : summary.sources) {
    page.sources.push_back({source.path, describe(source)});
    for (const model::Step& step : source.steps) page.steps.push_back({step.name, describe(step)});
  }
  add_board(summary, page);
  return frame(page);
}

std::string Html::render(const model::DiffReport& diff, const Style& style) {
  const bool differs = !diff.differences.empty();
  html::Page page{
      .fails = differs,
      .verdict = differs ? "different" : "alike",
      .tally = tally(diff),
      .sources = {{"A: " + diff.a.path, diff.a.summary}, {"B: " + diff.b.path, diff.b.summary}}};
  for (const std::string& note : diff.notes) page.notices.push_back({model::Severity::note, note});

  const auto differences = style.verbose ? diff.differences : folded_differences(diff);
  std::string rows;
  std::size_t shown = 0;
  for (; shown < differences.size() && rows.size() < html::content_budget; ++shown)
    rows += difference_html(differences[shown]);
  page.leave_out(differences.size() - shown, "row");
  page.content = causes_html("B", diff.broken, page) + causes_html("A", diff.fixed, page);
  if (shown > 0) page.content += fmt::format(differences_layout, html::filters(""), rows);
  return frame(page);
}

}  // namespace tracevet::report
