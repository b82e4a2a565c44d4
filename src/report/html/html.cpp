#include "report/html/html.hpp"

#include <fmt/format.h>

#include "report/html/page.hpp"
#include "report/html/panel.hpp"
#include "report/markup.hpp"
#include "report/matrix.hpp"
#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

constexpr std::size_t name_width = 300;

// Only the script can filter, so it is what shows these.
constexpr std::string_view search_box =
    R"html(<input type="search" id="search" placeholder="Filter by name (/)" aria-label="Filter by name">)html";
constexpr std::string_view choices = R"(<fieldset aria-label="Rows to show">
<label><input type="radio" name="show" value="all" checked> All</label>
<label><input type="radio" name="show" value="fails"> Fails</label>
<label><input type="radio" name="show" value="differs"> Differs</label>
</fieldset>
)";

std::string filters(std::string_view extra) {
  return fmt::format(
      "<div id=\"filters\" hidden>{}{}<span id=\"shown\" class=\"minor\" "
      "role=\"status\"></span></div>\n",
      extra, search_box);
}

model::Notice left_out(std::size_t count, std::string_view what) {
  return {model::Severity::note,
          fmt::format("to keep this page small, it leaves out {}; the JSON results have all",
                      util::count_of(count, what))};
}

/// Lays out a matrix and its panels within the budget, spending it on failures first.
class Board {
 public:
  explicit Board(const model::Summary& summary) : summary_(summary), matrix_(summary) {}

  void fill(html::Page& page) {
    std::vector<std::string> rows(matrix_.rows.size());
    std::vector<std::size_t> order(rows.size());
    for (std::size_t index = 0; index < order.size(); ++index) order[index] = index;
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return rank_of(index); });
    for (const std::size_t index : order) rows[index] = row_html(matrix_.rows[index]);

    std::string head = fmt::format("<th scope=\"col\">{}</th>", markup_text(noun_of(summary_)));
    for (const std::string_view backend : matrix_.backends)
      head += fmt::format("<th scope=\"col\">{}</th>", markup_text(backend, name_width));
    page.content = fmt::format(
        "<main class=\"board\">\n<div id=\"matrix\">\n{}<table>\n<thead><tr>{}</tr></thead>\n"
        "<tbody>\n{}</tbody>\n</table>\n</div>\n<div id=\"panels\">\n"
        "<p id=\"hint\" class=\"minor\" hidden>Choose a cell. Arrow keys move, Enter opens, and "
        "Escape comes back.</p>\n{}</div>\n</main>\n",
        filters(choices), head, util::join(rows, ""), panels_);
    if (rows_left_out_ > 0) page.notices.push_back(left_out(rows_left_out_, "row"));
    if (panels_left_out_ > 0) page.notices.push_back(left_out(panels_left_out_, "panel"));
  }

 private:
  int rank_of(std::size_t index) const {
    const Matrix::Row& row = matrix_.rows[index];
    return row.fails() ? 0 : row.differs() ? 1 : 2;
  }

  std::string row_html(const Matrix::Row& row) {
    const std::size_t panels_before = panels_.size();
    std::string html =
        fmt::format("<tr class=\"{}{}\"><th scope=\"row\">{}</th>", row.fails() ? "fails " : "",
                    row.differs() ? "differs" : "", markup_text(row.scenario, name_width));
    for (const std::string_view backend : matrix_.backends) {
      const auto cell = row.cells.find(backend);
      html += fmt::format("<td>{}</td>", cell == row.cells.end() ? "" : cell_html(cell->second));
    }
    html += "</tr>\n";
    if (row_bytes_ + html.size() + panels_.size() > html::content_budget) {
      panels_.resize(panels_before);
      ++rows_left_out_;
      return "";
    }
    row_bytes_ += html.size();
    return html;
  }

  std::string cell_html(const Matrix::Cell& cell) {
    std::string html;
    for (const model::Result* result : cell.results) {
      const std::size_t warnings = count_severity(result->findings(), model::Severity::warning);
      const std::string remark =
          warnings == 0 ? ""
                        : fmt::format("<small>{}</small>", util::count_of(warnings, "warning"));
      html += link(*result, html::badge(*result) + remark);
    }
    return cell.gap == nullptr ? html : html + link(*cell.gap, html::missing_badge);
  }

  template <typename Subject>
  std::string link(const Subject& subject, std::string_view label) {
    const std::string id = fmt::format("r{}", ++links_);
    const std::string panel = html::panel(subject, id);
    // The rest is kept for rows, so that long failures do not crowd out the matrix.
    if (panels_.size() + panel.size() > html::content_budget * 2 / 3) {
      ++panels_left_out_;
      return std::string(label);
    }
    panels_ += panel;
    return fmt::format("<a href=\"#{}\">{}</a>", id, label);
  }

  const model::Summary& summary_;
  Matrix matrix_;
  std::string panels_;
  std::size_t links_ = 0;
  std::size_t row_bytes_ = 0;
  std::size_t rows_left_out_ = 0;
  std::size_t panels_left_out_ = 0;
};

std::string difference_html(const model::Difference& each) {
  return fmt::format(
      "<tr><th scope=\"row\"><span class=\"minor\">{}</span> {}<small>{}</small></th>"
      "<td>{}</td><td>{}</td></tr>\n",
      markup_text(group_of(each)), markup_text(each.subject), markup_text(each.detail),
      markup_text(model::text_of(each.a)), markup_text(model::text_of(each.b)));
}

}  // namespace

std::string Html::render(const model::Summary& summary) {
  html::Page page{.fails = summary.fails(),
                  .verdict = summary.fails() ? "failed" : "passed",
                  .tally = tally(summary),
                  .notices = notices_of(summary)};
  for (const model::Source& source : summary.sources)
    page.sources.emplace_back(source.path, describe(source));
  Board(summary).fill(page);
  return html::frame(page);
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
  if (shown < diff.differences.size())
    page.notices.push_back(left_out(diff.differences.size() - shown, "row"));
  if (differs) {
    page.content = fmt::format(
        "<main>\n{}<table class=\"differences\">\n<thead><tr><th scope=\"col\">difference</th>"
        "<th scope=\"col\">A</th><th scope=\"col\">B</th></tr></thead>\n<tbody>\n{}</tbody>\n"
        "</table>\n</main>\n",
        filters(""), rows);
  }
  return html::frame(page);
}

}  // namespace tracevet::report
