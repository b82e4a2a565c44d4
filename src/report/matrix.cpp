#include "report/matrix.hpp"

#include <set>

#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report {

Matrix::Matrix(const model::Summary& summary) {
  const auto add_backend = [&](std::string_view backend) {
    if (std::ranges::count(backends, backend) == 0) backends.push_back(backend);
  };
  std::map<std::string_view, std::size_t> row_of;
  const auto cell_of = [&](std::string_view backend, std::string_view scenario) -> Cell& {
    add_backend(backend);
    const auto [entry, is_new] = row_of.emplace(scenario, rows.size());
    if (is_new) rows.push_back({.scenario = scenario});
    return rows[entry->second].cells[backend];
  };

  for (const model::Result& result : summary.results)
    cell_of(result.backend, result.scenario).results.push_back(&result);
  for (const model::Gap& gap : summary.missing) {
    if (!gap.backend.empty() && !gap.scenario.empty())
      cell_of(gap.backend, gap.scenario).gap = &gap;
  }

  // A back end that has no result at all, and no plan, is missing from every row.
  for (const model::Gap& gap : summary.missing) {
    if (gap.backend.empty() || std::ranges::count(backends, gap.backend) > 0) continue;
    add_backend(gap.backend);
    for (Row& row : rows) row.cells[gap.backend].gap = &gap;
  }
}

std::string Matrix::heading(std::string_view backend) const {
  for (const Row& row : rows) {
    const Cell* cell = row.cell(backend);
    if (cell != nullptr && !cell->results.empty()) return backend_of(*cell->results.front());
  }
  return std::string(backend);
}

bool Matrix::Cell::fails() const {
  return gap != nullptr || std::ranges::any_of(results, &model::Result::fails);
}

std::string Matrix::Cell::statuses() const {
  std::vector<std::string> names;
  for (const model::Result* result : results) {
    if (std::ranges::count(names, name_of(result->status())) == 0)
      names.emplace_back(name_of(result->status()));
  }
  if (gap != nullptr) names.emplace_back("missing");
  return util::join(names, "/");
}

const Matrix::Cell* Matrix::Row::cell(std::string_view backend) const {
  const auto found = cells.find(backend);
  return found == cells.end() ? nullptr : &found->second;
}

bool Matrix::Row::fails() const {
  return std::ranges::any_of(cells, [](const auto& entry) { return entry.second.fails(); });
}

bool Matrix::Row::differs() const {
  std::set<std::set<std::string_view>> outcomes;
  for (const auto& [backend, cell] : cells) {
    if (cell.gap != nullptr) outcomes.emplace();
    for (const model::Result* result : cell.results) {
      std::set<std::string_view> outcome{name_of(result->status())};
      for (const model::TraceReport& trace : result->outcome.traces) {
        for (const model::Finding& finding : trace.findings) {
          if (finding.severity != model::Severity::note) outcome.insert(finding.rule);
        }
      }
      outcomes.insert(std::move(outcome));
    }
  }
  return outcomes.size() > 1;
}

}  // namespace tracevet::report
