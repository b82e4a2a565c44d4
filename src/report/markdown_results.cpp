// The Markdown of results and differences. All that came from outside is set as code.

#include <fmt/format.h>

#include "report/cause_text.hpp"
#include "report/markdown.hpp"
#include "report/markup.hpp"
#include "report/matrix.hpp"
#include "report/phrases.hpp"
#include "report/run_text.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

// Together these fit a comment on GitHub, which takes 65,536 characters.
constexpr std::size_t list_bytes = 5'000;
constexpr std::size_t table_bytes = 12'000;
constexpr std::size_t failure_bytes = 25'000;
constexpr std::size_t one_failure_bytes = 6'000;

/// Takes pieces while they fit, and counts the rest.
class Room {
 public:
  explicit Room(std::size_t bytes) : bytes_(bytes) {}

  void add(const std::string& piece) {
    if (text_.size() + piece.size() <= bytes_) {
      text_ += piece;
    } else {
      ++left_out_;
    }
  }

  /// Ends with an empty line, unless there is nothing.
  std::string text() const {
    std::string kept = text_.empty() ? "" : fmt::format("{}\n\n", util::trim(text_));
    if (left_out_ == 0) return kept;
    return fmt::format("{}And {} more, in the JSON results.\n\n", kept,
                       util::with_commas(left_out_));
  }

 private:
  std::size_t bytes_;
  std::size_t left_out_ = 0;
  std::string text_;
};

std::string heading(std::string_view command, std::string_view mark, std::string_view totals) {
  return fmt::format("## {} {}: {}\n\n", mark, command, totals);
}

std::string folded(std::string_view title, std::string_view content) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, content);
}

std::string cell_of(const Matrix::Cell* cell) {
  if (cell == nullptr) return "";
  return cell->fails() ? fmt::format("❌ **{}**", cell->statuses()) : cell->statuses();
}

std::string table(std::string_view noun, const Matrix& matrix,
                  std::span<const Matrix::Row* const> rows) {
  if (rows.empty()) return "";
  std::string head = fmt::format("| {} |", noun);
  std::string rule = "|---|";
  for (const std::string_view backend : matrix.backends) {
    head += fmt::format(" {} |", markdown_cell(matrix.heading(backend)));
    rule += "---|";
  }
  Room room(table_bytes);
  room.add(fmt::format("{}\n{}\n", head, rule));
  for (const Matrix::Row* row : rows) {
    std::string line = fmt::format("| {} |", markdown_cell(row->scenario));
    for (const std::string_view backend : matrix.backends)
      line += fmt::format(" {} |", cell_of(row->cell(backend)));
    room.add(line + '\n');
  }
  return room.text();
}

std::string steps(const model::Summary& summary) {
  Room room(list_bytes);
  for (const model::Source& source : summary.sources) {
    for (const model::Step& step : source.steps)
      room.add(fmt::format("1. {}\n", markdown_code(step.name + ": " + describe(step))));
  }
  const std::string list = room.text();
  return list.empty() ? "" : folded("Steps", list);
}

/// However much is cut, the command that shows the rest is kept.
std::string block(const std::string& text, const model::Result& result) {
  if (text.size() <= one_failure_bytes) return markdown_block(text);
  return markdown_block(
      fmt::format("{}\n\n{}", util::shorten(text, one_failure_bytes),
                  result_text({.repeat = util::shorten(result.repeat, one_failure_bytes)}, {})));
}

std::string causes(std::span<const model::Result> results, std::string_view prefix,
                   std::size_t bytes) {
  Room room(bytes);
  for (const model::Cause& cause : causes_of(results)) {
    room.add(fmt::format("### {}{} in {}\n\n{}\n", prefix, markdown_code(cause.example.rule),
                         util::count_of(cause.results.size(), "result"),
                         block(cause_text(cause, {}), *cause.smallest)));
  }
  return room.text();
}

std::string failures(const model::Summary& summary) {
  Room room(failure_bytes);
  for (const model::Result* result : worst_first(summary.results)) {
    if (!needs_telling(*result)) break;
    room.add(fmt::format("### {}: {}\n\n{}\n", markdown_code(title_of(*result)),
                         name_of(result->status()), block(result_text(*result, {}), *result)));
  }
  return room.text();
}

}  // namespace

std::string Markdown::render(const model::Summary& summary, const Style& style) {
  Room sources(list_bytes);
  for (const model::Source& source : summary.sources)
    sources.add(fmt::format("- {}\n", markdown_code(source.path + ": " + describe(source))));
  Room notices(list_bytes);
  for (const auto& [severity, message, untested] : notices_of(summary))
    notices.add(fmt::format("**{}**: {}\n\n", name_of(severity), markdown_code(message)));

  const Matrix matrix(summary);
  std::vector<const Matrix::Row*> failing;
  std::vector<const Matrix::Row*> others;
  for (const Matrix::Row& row : matrix.rows) (row.fails() ? failing : others).push_back(&row);
  const std::string_view noun = noun_of(summary);
  std::string rest = table(noun, matrix, others);
  if (!others.empty())
    rest = folded(util::count_of(others.size(), noun) + " with no failure", rest);

  const std::string head = heading("tracevet",
                                   summary.fails()          ? "❌"
                                   : is_only_built(summary) ? "⏳"
                                                            : "✅",
                                   tally(summary)) +
                           sources.text() + notices.text();
  const std::string failed = table(noun, matrix, failing);
  if (!is_grouped(summary, style)) return head + failed + rest + steps(summary) + failures(summary);
  return head + causes(summary.results, "", failure_bytes) +
         (failing.empty()
              ? ""
              : folded(util::count_of(failing.size(), noun) + " with a failure", failed)) +
         rest + steps(summary);
}

std::string Markdown::render(const model::DiffReport& diff, const Style& style) {
  std::string text = heading("tracevet diff", diff.differences.empty() ? "✅" : "❌", tally(diff));
  text += fmt::format("- A: {} {}\n- B: {} {}\n\n", markdown_code(diff.a.path),
                      markdown_code(diff.a.summary), markdown_code(diff.b.path),
                      markdown_code(diff.b.summary));
  Room notes(list_bytes);
  for (const std::string& note : diff.notes)
    notes.add(fmt::format("**note**: {}\n\n", markdown_code(note)));
  const auto differences = style.verbose ? diff.differences : folded_differences(diff);
  const std::string explained = style.verbose ? ""
                                              : causes(diff.broken, "Only B: ", table_bytes) +
                                                    causes(diff.fixed, "Only A: ", table_bytes);
  Room rows(table_bytes + failure_bytes - explained.size());
  if (!differences.empty()) rows.add("| in | what | A | B |\n|---|---|--:|--:|\n");
  for (const model::Difference& each : differences) {
    rows.add(fmt::format("| {} | {}{}{} | {} | {} |\n", markdown_cell(group_of(each)),
                         markdown_cell(each.subject), each.detail.empty() ? "" : "<br>",
                         markdown_cell(each.detail), markdown_cell(model::text_of(each.a)),
                         markdown_cell(model::text_of(each.b))));
  }
  return text + notes.text() + explained + rows.text();
}

}  // namespace tracevet::report
