#include "report/run_text.hpp"

#include <fmt/format.h>

#include "report/cause_text.hpp"
#include "report/doctor_text.hpp"
#include "report/finding_text.hpp"
#include "report/matrix.hpp"
#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

using util::Colour;
using util::printable;

/// A longer name, such as a test's node id, pushes its own line out and no other.
constexpr std::size_t widest_name = 60;
constexpr std::size_t widest_reason = 160;
/// Whoever runs only so many wants the answer for each.
constexpr std::size_t most_rows = 12;

Colour colour_of(const model::Result& result) {
  if (result.fails()) return Colour::red;
  if (result.status() == model::Status::pass) return Colour::green;
  return result.verdict.known ? Colour::yellow : Colour::dim;
}

std::string line_of(const model::Result& result, std::size_t backend_width, std::size_t name_width,
                    const util::Palette& paint) {
  const std::string line =
      fmt::format("{}  {:<{}} {:<{}} {:>7}",
                  paint(colour_of(result), fmt::format("{:<11}", name_of(result.status()))),
                  printable(backend_of(result)), backend_width, printable(result.scenario),
                  name_width, util::format_duration(result.outcome.duration));
  const std::string reason = printable(util::shorten(result.verdict.reason, widest_reason));
  return reason.empty() ? line : fmt::format("{}  {}", line, reason);
}

std::size_t name_width_of(const model::Summary& summary) {
  std::size_t width = noun_of(summary).size();
  for (const model::Result& result : summary.results)
    width = std::max(width, result.scenario.size());
  for (const model::Gap& gap : summary.missing) width = std::max(width, gap.scenario.size());
  return std::min(width, widest_name);
}

/// Appends a cell that takes `width` columns, however many bytes its colours take.
void add_cell(std::string& line, const Matrix::Cell* cell, std::size_t width,
              const util::Palette& paint) {
  const std::string word = cell == nullptr ? "-" : cell->statuses();
  Colour colour = Colour::dim;
  if (cell != nullptr) colour = cell->fails() ? Colour::red : colour_of(*cell->results.front());
  line += "  " + paint(colour, word) + std::string(width - std::min(width, word.size()), ' ');
}

/// The totals of each back end.
std::string backends_text(const model::Summary& summary) {
  std::map<std::string, model::Summary> parts;
  std::size_t width = 0;
  for (const model::Result& result : summary.results) {
    parts[backend_of(result)].results.push_back({.verdict = {result.status()}});
    width = std::max(width, backend_of(result).size());
  }
  std::string text;
  for (const auto& [backend, part] : parts)
    text += fmt::format("{:<{}}  {}\n", printable(backend), width, tally(part));
  return text + '\n';
}

std::string rows_text(const model::Summary& run, const Style& style) {
  if (run.results.empty()) return "";
  if (!style.verbose && run.results.size() > most_rows) return backends_text(run);
  std::size_t backend_width = 0;
  for (const model::Result& result : run.results)
    backend_width = std::max(backend_width, backend_of(result).size());
  const std::size_t name_width = name_width_of(run);
  std::string text;
  for (const model::Result& result : run.results)
    text += line_of(result, backend_width, name_width, style.paint) + '\n';
  return text + '\n';
}

std::string matrix_text(const model::Summary& summary, const Style& style) {
  const util::Palette& paint = style.paint;
  const Matrix matrix(summary);
  // The causes name what failed, so a long table would only bury them.
  if (is_grouped(summary, style) && matrix.rows.size() > most_rows) return backends_text(summary);
  if (matrix.rows.empty()) return "";
  const std::size_t name_width = name_width_of(summary);
  std::map<std::string_view, std::size_t> widths;
  for (const Matrix::Row& row : matrix.rows) {
    for (const auto& [backend, cell] : row.cells)
      widths[backend] = std::max(widths[backend], cell.statuses().size());
  }

  std::string head = fmt::format("{:<{}}", noun_of(summary), name_width);
  for (const std::string_view backend : matrix.backends) {
    widths[backend] = std::max(widths[backend], matrix.heading(backend).size());
    head += fmt::format("  {:<{}}", printable(matrix.heading(backend)), widths[backend]);
  }
  std::string text = paint(Colour::bold, util::trim(head)) + '\n';
  for (const Matrix::Row& row : matrix.rows) {
    std::string line = fmt::format("{:<{}}", printable(row.scenario), name_width);
    for (const std::string_view backend : matrix.backends)
      add_cell(line, row.cell(backend), widths[backend], paint);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text + '\n';
}

std::string steps_text(std::span<const model::Step> steps, const util::Palette& paint) {
  std::string text;
  for (const model::Step& step : steps) {
    const bool has_run =
        step.status == model::StepStatus::done || step.status == model::StepStatus::failed;
    const Colour colour = step.status == model::StepStatus::failed ? Colour::red : Colour::dim;
    text += fmt::format("{}  {:<12} {:>7}  {}\n",
                        paint(colour, fmt::format("{:<11}", name_of(step.status))),
                        printable(step.name), has_run ? util::format_duration(step.duration) : "",
                        printable(step.command));
  }
  return steps.empty() ? "" : text + '\n';
}

/// The last line of a dry run, or of one that only builds.
std::string untested_text(const model::Source& report) {
  if (report.steps.front().status == model::StepStatus::planned) return "nothing was run\n";
  return fmt::format("built, and not yet tested; logs are in {}\n", printable(report.path));
}

/// All that follows the table, up to the totals.
std::string news_text(const model::Summary& summary, const Style& style) {
  const util::Palette& paint = style.paint;
  const bool by_cause = is_grouped(summary, style);
  std::string text = by_cause ? causes_text(causes_of(summary.results), paint) : "";
  for (const model::Result& result : summary.results) {
    if (by_cause || !needs_telling(result)) continue;
    const std::string title = fmt::format("--- {}: {}", title_of(result), name_of(result.status()));
    text += fmt::format("{}\n\n{}\n", paint(Colour::bold, printable(title)),
                        result_text(result, paint));
  }
  for (const model::Notice& notice : notices_of(summary)) text += notice_line(notice, paint) + '\n';
  return text;
}

std::string totals_text(const model::Summary& summary, const util::Palette& paint) {
  return paint(summary.fails() ? Colour::red : Colour::green, tally(summary));
}

}  // namespace

std::string run_text(const model::Summary& run, const Style& style) {
  const model::Source& source = run.sources.front();
  const model::Facts& facts = source.facts;
  std::string text =
      steps_text(source.steps, style.paint) + rows_text(run, style) + news_text(run, style);
  if (facts.kineto) text += printable(describe(*facts.kineto)) + '\n';
  if (is_only_built(run)) return text + untested_text(source);
  if (!facts.torch_version.empty())
    text += fmt::format("PyTorch {}: ", printable(facts.torch_version));
  return text + fmt::format("{}; traces and logs are in {}\n", totals_text(run, style.paint),
                            printable(source.path));
}

std::string summary_text(const model::Summary& summary, const Style& style) {
  std::string text;
  for (const model::Source& source : summary.sources)
    text += printable(fmt::format("{}: {}", source.path, describe(source))) + '\n';
  if (!text.empty()) text += '\n';
  return text + matrix_text(summary, style) + news_text(summary, style) +
         totals_text(summary, style.paint) + '\n';
}

std::string result_line(const model::Result& result, const util::Palette& paint) {
  constexpr std::size_t usual_name_width = 20;
  return line_of(result, 0, usual_name_width, paint);
}

std::string result_text(const model::Result& result, const util::Palette& paint) {
  std::string text;
  if (!is_told_by_a_finding(result))
    text += fmt::format("  {}\n\n", printable(result.verdict.reason));
  for (const model::Finding& finding : result.outcome.findings()) {
    if (finding.severity != model::Severity::note) text += finding_text(finding, paint) + '\n';
  }
  const model::Outcome& outcome = result.outcome;
  if (result.verdict.known && is_failure(outcome.status) && outcome.traces.empty())
    text += fmt::format("  {}\n\n", printable(outcome.reason));
  for (const std::string& evidence : {outcome.stack, outcome.detail})
    text += quoted_lines(util::lines_of(evidence)) + (evidence.empty() ? "" : "\n");
  if (!result.verdict.before.empty())
    text += fmt::format("  before: {}\n", printable(result.verdict.before));
  if (result.verdict.known)
    text += fmt::format("  known:  {}\n", printable(describe(*result.verdict.known)));
  if (!result.outcome.folder.empty())
    text += fmt::format("  files:  {}\n", printable(result.outcome.folder));
  if (!result.repeat.empty()) text += fmt::format("  repeat: {}\n", printable(result.repeat));
  return text;
}

}  // namespace tracevet::report
