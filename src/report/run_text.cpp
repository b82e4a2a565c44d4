#include "report/run_text.hpp"

#include <fmt/format.h>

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

Colour colour_of(const model::Result& result) {
  if (result.fails()) return Colour::red;
  if (result.status == model::Status::pass) return Colour::green;
  return result.known ? Colour::yellow : Colour::dim;
}

std::string line_of(const model::Result& result, std::size_t name_width,
                    const util::Palette& paint) {
  const std::string line =
      fmt::format("{}  {:<5} {:<{}} {:>7}",
                  paint(colour_of(result), fmt::format("{:<11}", name_of(result.status))),
                  printable(result.backend), printable(result.scenario), name_width,
                  util::format_duration(result.duration));
  return result.reason.empty() ? line : fmt::format("{}  {}", line, printable(result.reason));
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

std::string matrix_text(const model::Summary& summary, const util::Palette& paint) {
  const Matrix matrix(summary);
  if (matrix.rows.empty()) return "";
  const std::size_t name_width = name_width_of(summary);
  std::map<std::string_view, std::size_t> widths;
  for (const Matrix::Row& row : matrix.rows) {
    for (const auto& [backend, cell] : row.cells)
      widths[backend] = std::max({widths[backend], backend.size(), cell.statuses().size()});
  }

  std::string head = fmt::format("{:<{}}", noun_of(summary), name_width);
  for (const std::string_view backend : matrix.backends)
    head += fmt::format("  {:<{}}", printable(backend), std::max(widths[backend], backend.size()));
  std::string text = paint(Colour::bold, util::trim(head)) + '\n';
  for (const Matrix::Row& row : matrix.rows) {
    std::string line = fmt::format("{:<{}}", printable(row.scenario), name_width);
    for (const std::string_view backend : matrix.backends)
      add_cell(line, row.cell(backend), std::max(widths[backend], backend.size()), paint);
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
std::string untested_text(const model::RunReport& report) {
  if (report.steps.front().status == model::StepStatus::planned) return "nothing was run\n";
  return fmt::format("built, and not yet tested; logs are in {}\n", printable(report.folder));
}

/// All that follows the table, up to the totals.
std::string news_text(const model::Summary& summary, const util::Palette& paint) {
  std::string text;
  for (const model::Result& result : summary.results) {
    if (!needs_telling(result)) continue;
    const std::string title = fmt::format("--- {}: {}", title_of(result), name_of(result.status));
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

std::string run_text(const model::RunReport& report, const util::Palette& paint) {
  const model::Summary summary = summarise(report);
  const std::size_t name_width = name_width_of(summary);
  std::string text = steps_text(report.steps, paint);
  for (const model::Result& result : report.results)
    text += line_of(result, name_width, paint) + '\n';
  if (!report.results.empty()) text += '\n';
  text += news_text(summary, paint);
  if (report.facts.kineto) text += printable(describe(*report.facts.kineto)) + '\n';
  if (report.results.empty() && !report.steps.empty()) return text + untested_text(report);
  if (!report.facts.torch_version.empty())
    text += fmt::format("PyTorch {}: ", printable(report.facts.torch_version));
  return text + fmt::format("{}; traces and logs are in {}\n", totals_text(summary, paint),
                            printable(report.folder));
}

std::string summary_text(const model::Summary& summary, const util::Palette& paint) {
  std::string text;
  for (const model::Source& source : summary.sources)
    text += printable(fmt::format("{}: {}", source.path, describe(source))) + '\n';
  if (!text.empty()) text += '\n';
  return text + matrix_text(summary, paint) + news_text(summary, paint) +
         totals_text(summary, paint) + '\n';
}

std::string result_line(const model::Result& result, const util::Palette& paint) {
  constexpr std::size_t usual_name_width = 20;
  return line_of(result, usual_name_width, paint);
}

std::string result_text(const model::Result& result, const util::Palette& paint) {
  std::string text;
  if (!is_told_by_a_finding(result)) text += fmt::format("  {}\n\n", printable(result.reason));
  for (const model::Finding& finding : result.findings()) {
    if (finding.severity != model::Severity::note) text += finding_text(finding, paint) + '\n';
  }
  for (const auto line : util::lines_of(result.detail))
    text += fmt::format("  | {}\n", printable(line));
  if (!result.detail.empty()) text += '\n';
  if (result.known) text += fmt::format("  known:  {}\n", printable(describe(*result.known)));
  if (!result.folder.empty()) text += fmt::format("  files:  {}\n", printable(result.folder));
  if (!result.repeat.empty()) text += fmt::format("  repeat: {}\n", printable(result.repeat));
  return text;
}

}  // namespace tracevet::report
