#include "report/github.hpp"

#include <fmt/format.h>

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
                     place ? fmt::format("line={},", place->line) : "");
}

/// Only what fails the command is an error, and all that fails it has one.
std::string annotations(const model::Result& result) {
  const std::string repeat = result.repeat.empty() ? "" : "repeat: " + result.repeat;
  const std::string verdict = fmt::format("{}: {}", title_of(result), name_of(result.status));
  if (!result.fails() && result.known)
    return annotation(Severity::note, verdict, {describe(*result.known)});

  std::string text;
  const std::vector<model::Finding> findings = result.findings();
  const bool findings_explain =
      result.status == model::Status::fail && count_severity(findings, Severity::error) > 0;
  if (result.fails() && !findings_explain) {
    const std::string reason = result.reason.empty() ? verdict : result.reason;
    text += annotation(Severity::error, verdict, {reason, repeat});
  }
  for (const model::Finding& finding : findings) {
    if (finding.severity == Severity::note) continue;
    std::vector<std::string> lines{finding.message};
    for (const model::Example& example : finding.examples)
      lines.push_back(fmt::format("{}  {}", locate(example, finding.path), example.text));
    lines.insert(lines.end(), {finding.impact, repeat});
    text += annotation(result.fails() ? finding.severity : Severity::warning,
                       fmt::format("{} in {}", finding.rule, title_of(result)), lines,
                       place_of(finding));
  }
  return text;
}

}  // namespace

// GitHub shows ten annotations of a level for a step, so totals and what is missing come first.

std::string GitHub::render(const model::Summary& summary) {
  std::string text = annotation(Severity::note, "tracevet", {tally(summary)});
  for (const auto& [severity, message] : notices_of(summary))
    text += annotation(severity, "tracevet", {message});
  for (const model::Result* result : worst_first(summary.results)) text += annotations(*result);
  return text;
}

std::string GitHub::render(const model::DiffReport& diff) {
  std::string text = annotation(Severity::note, "tracevet diff",
                                {tally(diff), "A: " + diff.a.path, "B: " + diff.b.path});
  for (const std::string& note : diff.notes)
    text += annotation(Severity::note, "tracevet diff", {note});
  for (const model::Difference& each : diff.differences)
    text +=
        annotation(Severity::error, group_of(each), {each.subject, readings_of(each), each.detail});
  return text;
}

}  // namespace tracevet::report
