#include "report/diff_text.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "report/cause_text.hpp"
#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

using model::Difference;
using model::text_of;
using util::Colour;
using util::printable;

constexpr std::size_t text_width = 120;

/// Differences of one scope and aspect.
std::string table(std::span<const Difference> all, std::size_t most_rows, std::string_view option,
                  const util::Palette& paint) {
  const auto rows = all.first(std::min(all.size(), most_rows));
  std::size_t width = std::string_view("absent").size();
  for (const Difference& row : rows) {
    width = std::max({width, text_of(row.a).size(), text_of(row.b).size()});
  }
  const auto cell = [&](const model::Reading& reading) {
    return fmt::format("{:>{}}", printable(text_of(reading)), width);
  };

  const Difference& first = all.front();
  const std::string title = printable(group_of(first));
  std::string text =
      "\n" + paint(Colour::bold, fmt::format("{}  {}  {}", cell("A"), cell("B"), title)) + "\n";
  for (const Difference& row : rows) {
    text += fmt::format("{}  {}  {}\n", cell(row.a), cell(row.b),
                        printable(util::shorten(row.subject, text_width)));
    if (row.detail.empty()) continue;
    text += fmt::format("{0}  {0}    {1}\n", cell(""),
                        paint(Colour::dim, printable(util::shorten(row.detail, text_width))));
  }
  if (rows.size() < all.size()) {
    text += fmt::format("{0}  {0}  and {1} more; see them with {2}\n", cell(""),
                        util::with_commas(all.size() - rows.size()), option);
  }
  return text;
}

std::string causes_on(std::string_view side, std::span<const model::Result> results,
                      const util::Palette& paint) {
  if (results.empty()) return "";
  const std::string causes = causes_text(causes_of(results), paint);
  return fmt::format("\n{}\n\n{}\n", paint(Colour::bold, fmt::format("Only {} fails so:", side)),
                     util::trim(causes));
}

}  // namespace

std::string diff_text(const model::DiffReport& report, const Style& style) {
  const util::Palette& paint = style.paint;
  std::string text =
      fmt::format("A: {} ({})\nB: {} ({})\n", printable(report.a.path), printable(report.a.summary),
                  printable(report.b.path), printable(report.b.summary));
  if (!style.verbose)
    text += causes_on("B", report.broken, paint) + causes_on("A", report.fixed, paint);
  const std::vector<Difference> all =
      style.verbose ? report.differences : folded_differences(report);
  const bool is_of_runs = !report.differences.empty() && !report.differences.front().scope.empty();
  const bool has_one_aspect = std::ranges::all_of(
      all, [&](const Difference& row) { return row.aspect == all.front().aspect; });
  std::size_t most_rows = is_of_runs ? 4 : 20;
  if (style.verbose || (has_one_aspect && !is_of_runs)) most_rows = all.size();
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first, all.end(), [&](const Difference& row) {
      return row.scope != first->scope || row.aspect != first->aspect;
    });
    text +=
        table({first, last}, most_rows,
              is_of_runs ? "--verbose" : fmt::format("--select {}", name_of(first->aspect)), paint);
    first = last;
  }

  text += '\n';
  for (const std::string& note : report.notes) {
    text += fmt::format("{}: {}\n", paint(Colour::blue, "note"), printable(note));
  }
  return text + paint(Colour::bold, tally(report)) + '\n';
}

}  // namespace tracevet::report
