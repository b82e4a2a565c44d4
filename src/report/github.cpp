#include "report/github.hpp"

#include <fmt/format.h>

#include "report/abridged_diff.hpp"
#include "report/cause_text.hpp"
#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

using model::Severity;

constexpr std::size_t line_width = 2000;

std::string escape(std::string_view text) {
  return util::replace_all(util::printable(text), "%", "%25");
}

std::string property(std::string_view text) {
  return util::replace_all(util::replace_all(escape(text), ":", "%3A"), ",", "%2C");
}

/// `place` is properties, each followed by a comma.
std::string annotation(Severity severity, std::string_view title,
                       const std::vector<std::string>& lines, std::string_view place = "") {
  std::vector<std::string> escaped;
  for (const std::string& line : lines) {
    if (!line.empty()) escaped.push_back(escape(util::shorten(line, line_width)));
  }
  return fmt::format("::{} {}title={}::{}\n",
                     severity == Severity::note ? "notice" : name_of(severity), place,
                     property(title), util::join(escaped, "%0A"));
}

std::string place_of(const model::Finding& finding) {
  if (finding.path.empty() || finding.path == "-") return "";
  const auto place = finding.examples.empty() ? std::nullopt : finding.examples.front().place;
  return fmt::format("file={},{}", property(finding.path),
                     place && place->has_line() ? fmt::format("line={},", place->line) : "");
}

std::string repeat_of(const model::Result& result) {
  return result.repeat.empty() ? "" : "repeat: " + result.repeat;
}

std::vector<std::string> lines_of(const model::Finding& finding) {
  std::vector<std::string> lines{finding.message};
  for (const model::Example& example : finding.examples)
    lines.push_back(fmt::format("{}  {}", locate(example, finding.path), example.text));
  lines.push_back(finding.impact);
  return lines;
}

/// Only what fails the command is an error, and all that fails it has one.
std::string annotations(std::span<const model::Cause> causes, std::string_view prefix = "") {
  std::string text;
  for (const model::Cause& cause : causes) {
    const model::Result& result = *cause.smallest;
    std::vector<std::string> lines = lines_of(cause.example);
    lines.push_back("hit " + reach_of(cause));
    if (!cause.consequences.empty()) lines.push_back("caused " + consequences_of(cause));
    lines.insert(lines.end(), {result.verdict.before, repeat_of(result)});
    const std::size_t others = cause.results.size() - 1;
    text += annotation(result.fails() ? Severity::error : Severity::warning,
                       fmt::format("{}{} in {}{}", prefix, cause.example.rule, title_of(result),
                                   others == 0 ? "" : fmt::format(" and {} more", others)),
                       lines, place_of(cause.example));
  }
  return text;
}

std::string annotations(const model::Result& result) {
  const std::string repeat = repeat_of(result);
  const std::string verdict = fmt::format("{}: {}", title_of(result), name_of(result.status()));
  if (!result.fails() && result.verdict.known)
    return annotation(Severity::note, verdict, {describe(*result.verdict.known)});

  std::string text;
  const std::vector<model::Finding> findings = result.outcome.findings();
  const bool findings_explain =
      result.status() == model::Status::fail && count_severity(findings, Severity::error) > 0;
  if (result.fails() && !findings_explain) {
    const std::string reason = result.verdict.reason.empty() ? verdict : result.verdict.reason;
    text += annotation(Severity::error, verdict, {reason, repeat});
  }
  for (const model::Finding& finding : findings) {
    if (finding.severity == Severity::note) continue;
    std::vector<std::string> lines = lines_of(finding);
    lines.push_back(repeat);
    text += annotation(result.fails() ? finding.severity : Severity::warning,
                       fmt::format("{} in {}", finding.rule, title_of(result)), lines,
                       place_of(finding));
  }
  return text;
}

}  // namespace

// GitHub shows ten annotations of a level for a step, so totals and what is missing come first.

std::string GitHub::render(const model::Summary& summary, const Style& style) {
  std::string text =
      annotation(Severity::note, "tracevet", {tally(summary), simulation_note(summary)});
  for (const auto& [severity, message, untested] : notices_of(summary))
    text += annotation(severity, "tracevet", {message});
  if (is_grouped(summary, style)) return text + annotations(causes_of(summary.results));
  for (const model::Result* result : worst_first(summary.results)) text += annotations(*result);
  return text;
}

std::string GitHub::render(const model::DiffReport& whole, const Style& style) {
  const model::DiffReport diff = abridged(whole, style);
  std::string text = annotation(Severity::note, "tracevet diff",
                                {tally(whole), "A: " + diff.a.path, "B: " + diff.b.path});
  for (const std::string& note : diff.notes)
    text += annotation(Severity::note, "tracevet diff", {note});
  if (!style.verbose) {
    text += annotations(causes_of(diff.broken), "only B: ");
    text += annotations(causes_of(diff.fixed), "only A: ");
  }
  for (const model::Difference& each : style.verbose ? diff.differences : folded_differences(diff))
    text +=
        annotation(Severity::error, group_of(each), {each.subject, readings_of(each), each.detail});
  return text;
}

}  // namespace tracevet::report
