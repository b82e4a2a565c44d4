#include "report/diff_text.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

using model::Difference;
using model::text_of;
using util::Colour;
using util::printable;

constexpr std::size_t rows_in_a_glance = 20;
constexpr std::size_t text_width = 120;

/// Differences of one scope and aspect.
std::string table(std::span<const Difference> all, std::size_t most_rows,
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
    text += fmt::format("{0}  {0}  and {1} more; see them with --select {2}\n", cell(""),
                        util::with_commas(all.size() - rows.size()), name_of(first.aspect));
  }
  return text;
}

}  // namespace

std::string diff_text(const model::DiffReport& report, const util::Palette& paint) {
  std::string text =
      fmt::format("A: {} ({})\nB: {} ({})\n", printable(report.a.path), printable(report.a.summary),
                  printable(report.b.path), printable(report.b.summary));
  const std::vector<Difference>& all = report.differences;
  const bool has_one_aspect = std::ranges::all_of(
      all, [&](const Difference& row) { return row.aspect == all.front().aspect; });
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first, all.end(), [&](const Difference& row) {
      return row.scope != first->scope || row.aspect != first->aspect;
    });
    text += table({first, last}, has_one_aspect ? all.size() : rows_in_a_glance, paint);
    first = last;
  }

  text += '\n';
  for (const std::string& note : report.notes) {
    text += fmt::format("{}: {}\n", paint(Colour::blue, "note"), printable(note));
  }
  return text + paint(Colour::bold, tally(report)) + '\n';
}

}  // namespace tracevet::report
