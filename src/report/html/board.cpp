#include "report/html/board.hpp"

#include <cctype>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "report/html/panel.hpp"
#include "report/markup.hpp"
#include "report/matrix.hpp"
#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report::html {
namespace {

constexpr std::size_t name_width = 300;
/// For rows and short panels. The rest is kept for the long panels of failures.
constexpr std::size_t outline_budget = content_budget * 3 / 4;

constexpr std::string_view board_layout = R"({causes}<main class="board">
<div id="matrix">
{filters}<div class="scroller"><table>
<thead><tr>{heads}</tr></thead>
<tbody>
{rows}</tbody>
</table></div>
<p id="shown" role="status"></p>
</div>
<div id="panels">
{panels}</div>
</main>
<footer hidden><kbd>←</kbd><kbd>↑</kbd><kbd>↓</kbd><kbd>→</kbd> move <kbd>Enter</kbd> open <kbd>Esc</kbd> back <kbd>/</kbd> filter</footer>
)";

std::string choice(std::string_view value, std::string_view label, std::size_t count) {
  return fmt::format(
      R"(<label><input type="radio" name="show" value="{}"{}>{} <small>{}</small></label>)", value,
      value == "all" ? " checked" : "", label, util::with_commas(count));
}

/// "logs/" of "logs/a.json" and "logs/b/c.json".
std::string_view common_folder(std::span<const Matrix::Row> rows) {
  std::string_view folder = rows.empty() ? "" : rows.front().scenario;
  for (const Matrix::Row& row : rows)
    folder = {folder.begin(), std::ranges::mismatch(folder, row.scenario).in1};
  return folder.substr(0, folder.rfind('/') + 1);
}

class Board {
 public:
  explicit Board(const model::Summary& summary)
      : summary_(summary),
        matrix_(summary),
        is_list_(summary.sources.empty()),
        folder_(is_list_ ? common_folder(matrix_.rows) : "") {
    if (!is_list_) causes_ = causes_of(summary.results);
  }

  void fill(Page& page) {
    std::multimap<int, std::size_t> by_urgency;
    for (const Matrix::Row& row : matrix_.rows)
      by_urgency.emplace(row.fails() ? 0 : row.differs() ? 1 : 2, by_urgency.size());
    std::vector<std::string> rows(matrix_.rows.size());
    for (const auto& [urgency, index] : by_urgency) rows[index] = add_row(matrix_.rows[index]);
    page.leave_out(std::ranges::count(rows, ""), "row");
    // Failures have the first claim on the room that is left.
    const std::size_t short_failures = lengthen_panels(needs_telling);
    page.leave_out(short_failures + lengthen_panels(std::not_fn(needs_telling)), "long panel");

    page.leave_out(causes_.size() - shown_causes().size(), "cause");

    std::string panels;
    for (const Panel& each : panels_) panels += each.html;
    page.content = fmt::format(board_layout, fmt::arg("causes", cause_cards()),
                               fmt::arg("filters", filters(choices())), fmt::arg("heads", heads()),
                               fmt::arg("rows", util::join(rows, "")), fmt::arg("panels", panels));
  }

 private:
  struct Panel {
    std::string id;
    const model::Result* result;  ///< Null if it is missing.
    std::string html;
  };

  std::span<const model::Cause> shown_causes() const {
    return std::span(causes_).first(std::min(causes_.size(), most_causes));
  }

  /// Each is one more choice of the rows to show, and names the cell of its example.
  std::string cause_cards() const {
    std::string html;
    for (std::size_t index = 0; const model::Cause& cause : shown_causes()) {
      const auto panel = std::ranges::find(panels_, cause.smallest, &Panel::result);
      html += cause_card(
          cause,
          fmt::format(R"(<input type="radio" name="show" value="cause-{}" data-example="{}">)",
                      index++, panel == panels_.end() ? "" : panel->id));
    }
    return html.empty()
               ? ""
               : fmt::format("<nav id=\"causes\" aria-label=\"Causes\">\n{}</nav>\n", html);
  }

  std::string classes_of(const Matrix::Row& row) const {
    std::string classes =
        std::string(row.fails() ? "fails " : "") + (row.differs() ? "differs " : "");
    for (std::size_t index = 0; const model::Cause& cause : shown_causes()) {
      if (std::ranges::count(cause.results, row.scenario, &model::Result::scenario) > 0)
        classes += fmt::format("cause-{} ", index);
      ++index;
    }
    return classes;
  }

  std::string choices() const {
    const auto& rows = matrix_.rows;
    return fmt::format(R"(<fieldset aria-label="Rows to show">{}{}{}</fieldset>)",
                       choice("all", "All", rows.size()),
                       choice("fails", "Fails", std::ranges::count_if(rows, &Matrix::Row::fails)),
                       is_list_ ? ""
                                : choice("differs", "Differs",
                                         std::ranges::count_if(rows, &Matrix::Row::differs)));
  }

  std::string heads() const {
    std::string html = fmt::format(R"(<th scope="col">{} <small>{}</small></th>)",
                                   noun_of(summary_), markup_text(folder_, name_width));
    if (is_list_) return html + R"(<th scope="col">back end</th><th scope="col">result</th>)";
    for (const std::string_view backend : matrix_.backends) html += head_of(backend);
    return html;
  }

  /// The name, over a bar that shows how its results are shared out.
  std::string head_of(std::string_view backend) const {
    std::map<std::string_view, std::size_t> counts;
    for (const Matrix::Row& row : matrix_.rows) {
      const Matrix::Cell* cell = row.cell(backend);
      if (cell != nullptr) ++counts[cell->fails() ? "bad" : tone_of(*cell->results.front())];
    }
    std::string bar;
    for (const auto& [tone, count] : counts)
      bar += fmt::format(R"(<i class="{}" style="flex:{}"></i>)", tone, count);
    return fmt::format(R"(<th scope="col">{}<span class="bar">{}</span></th>)",
                       markup_text(matrix_.heading(backend), name_width), bar);
  }

  /// Empty if there is no room.
  std::string add_row(const Matrix::Row& row) {
    const std::size_t first_panel = panels_.size();
    std::string html = fmt::format(R"(<tr class="{}"><th scope="row">{}</th>)", classes_of(row),
                                   markup_text(row.scenario.substr(folder_.size()), name_width));
    html += add_cells(row) + "</tr>\n";

    std::size_t bytes = html.size();
    for (const Panel& added : std::span(panels_).subspan(first_panel)) bytes += added.html.size();
    if (bytes_ + bytes > outline_budget) {
      panels_.resize(first_panel);
      return "";
    }
    bytes_ += bytes;
    return html;
  }

  std::string add_cells(const Matrix::Row& row) {
    std::string html;
    for (const std::string_view backend : matrix_.backends) {
      const Matrix::Cell* cell = row.cell(backend);
      const std::string links = cell == nullptr ? "" : add_cell(*cell, backend, row.scenario);
      html += is_list_ ? links : fmt::format("<td>{}</td>", links);
    }
    if (!is_list_) return html;
    return fmt::format(R"(<td class="minor">{}</td><td>{}</td>)",
                       markup_text(row.cells.begin()->first, name_width), html);
  }

  std::string add_cell(const Matrix::Cell& cell, std::string_view backend,
                       std::string_view scenario) {
    std::string html;
    const auto link = [&](const Panel& to, std::string_view label) {
      html += fmt::format(R"(<a href="#{}">{}</a>)", to.id, label);
      panels_.push_back(to);
    };
    for (const model::Result* result : cell.results) {
      const std::string id = new_id(backend, scenario);
      const bool warns = !result->fails() && needs_telling(*result);
      link({id, result, short_panel(*result, id)},
           badge(*result) + (warns ? "<small>warning</small>" : ""));
    }
    if (cell.gap != nullptr) {
      const std::string id = new_id(backend, scenario);
      link({id, nullptr,
            gap_panel({std::string(backend), std::string(scenario), cell.gap->reason}, id)},
           missing_badge);
    }
    return html;
  }

  /// "soft/gemm": a link to a cell is as good in the next run's page.
  std::string new_id(std::string_view backend, std::string_view scenario) {
    constexpr std::size_t longest = 60;
    std::string id =
        fmt::format("{}/{}", backend, scenario.substr(folder_.size())).substr(0, longest);
    const auto is_odd = [](unsigned char each) { return std::isalnum(each) == 0 && each != '/'; };
    std::ranges::replace_if(id, is_odd, '-');
    const std::size_t uses = ++ids_[id];
    return uses == 1 ? id : fmt::format("{}.{}", id, uses);
  }

  /// Returns how many had to stay short.
  std::size_t lengthen_panels(const std::function<bool(const model::Result&)>& is_chosen) {
    std::size_t still_short = 0;
    for (Panel& each : panels_) {
      if (each.result == nullptr || !is_chosen(*each.result)) continue;
      std::string html = long_panel(*each.result, each.id);
      if (const std::size_t bytes = bytes_ - each.html.size() + html.size();
          bytes <= content_budget) {
        bytes_ = bytes;
        each.html = std::move(html);
      } else {
        ++still_short;
      }
    }
    return still_short;
  }

  const model::Summary& summary_;
  Matrix matrix_;
  bool is_list_;             ///< A trace has one back end, so those of `check` get no columns.
  std::string_view folder_;  ///< The start of every row's name, which is shown once.
  std::vector<model::Cause> causes_;
  std::vector<Panel> panels_;  ///< By the urgency of their rows.
  std::map<std::string, std::size_t> ids_;
  std::size_t bytes_ = 0;
};

}  // namespace

void add_board(const model::Summary& summary, Page& page) {
  if (!summary.results.empty() || !summary.missing.empty()) Board(summary).fill(page);
}

}  // namespace tracevet::report::html
