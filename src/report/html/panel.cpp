#include "report/html/panel.hpp"

#include <fmt/format.h>

#include "report/html/picture.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "util/text.hpp"

namespace tracevet::report::html {
namespace {

constexpr std::size_t most_findings = 40;
constexpr std::size_t most_examples = 10;
constexpr std::size_t most_traces = 64;
constexpr std::size_t most_log_bytes = 16'000;

template <typename Item, typename Render>
std::string first_of(const std::vector<Item>& items, std::size_t most, Render render) {
  std::string html;
  for (const Item& item : std::span(items).first(std::min(items.size(), most)))
    html += render(item);
  if (items.size() <= most) return html;
  return html + fmt::format("<p class=\"minor\">and {} more, in the JSON results</p>\n",
                            util::with_commas(items.size() - most));
}

std::string finding_html(const model::Finding& finding) {
  const std::string examples =
      first_of(finding.examples, most_examples, [&](const model::Example& example) {
        return fmt::format("<p class=\"example\"><span class=\"minor\">{}</span> {}</p>\n",
                           markup_text(locate(example, finding.path)), markup_text(example.text));
      });
  return fmt::format(
      "<article class=\"{0}\">\n<h3><b>{0}[{1}]</b> {2}</h3>\n{3}{4}"
      "<p>{5}<span class=\"minor\">See <code>tracevet explain {1}</code></span></p>\n</article>\n",
      name_of(finding.severity), markup_text(finding.rule), markup_text(finding.message),
      finding.timeline ? picture(*finding.timeline) : "", examples,
      finding.impact.empty() ? "" : "Impact: " + markup_text(finding.impact) + ". ");
}

/// What was checked: a pass over nothing proves nothing.
std::string trace_html(const model::TraceReport& trace) {
  if (trace.path.empty()) return "";
  std::string html = fmt::format("<details><summary><code>{}</code> {}</summary>\n",
                                 markup_text(trace.path), markup_text(scope_of(trace)));
  for (const auto& [spec, met] : trace.expectations) {
    html += fmt::format("<p class=\"example\"><span class=\"badge {}</span> {}</p>\n",
                        met ? "good\">met" : "bad\">missed", markup_text(spec));
  }
  std::vector<std::string> counts;
  for (const auto& [rule, checked] : trace.rules)
    counts.push_back(fmt::format("{} {}", rule, util::with_commas(checked)));
  return html + fmt::format("<p class=\"minor\">Events that each rule checked: {}</p></details>\n",
                            markup_text(util::join(counts, ", ")));
}

/// The end of a log is what explains a failure.
std::string log_html(std::string_view title, std::string_view text, bool is_open) {
  if (text.empty()) return "";
  const std::size_t cut = text.size() - std::min(text.size(), most_log_bytes);
  return fmt::format("<details{}><summary>{}</summary><pre>{}{}</pre></details>\n",
                     is_open ? " open" : "", title, cut > 0 ? "…" : "",
                     markup_lines(text.substr(cut)));
}

std::string section(std::string_view id, std::string_view title, std::string_view badge,
                    std::string_view content) {
  return fmt::format("<section id=\"{}\" tabindex=\"-1\">\n<h2>{} {}</h2>\n{}</section>\n", id,
                     markup_text(title), badge, content);
}

}  // namespace

std::string badge(const model::Result& result) {
  const std::string_view tone = result.fails()                         ? "bad"
                                : result.status == model::Status::pass ? "good"
                                : result.known                         ? "known"
                                                                       : "idle";
  return fmt::format("<span class=\"badge {}\">{}</span>", tone, name_of(result.status));
}

std::string panel(const model::Result& result, std::string_view id) {
  const std::vector<model::Finding> findings = result.findings();
  std::string html;
  const bool repeats_finding =
      !findings.empty() &&
      result.reason == fmt::format("{}: {}", findings.front().rule, findings.front().message);
  if (!result.reason.empty() && !repeats_finding)
    html += fmt::format("<p>{}</p>\n", markup_text(result.reason));
  if (result.known)
    html += fmt::format("<p><b>Known:</b> {}</p>\n", markup_text(describe(*result.known)));
  if (!result.repeat.empty()) {
    html += fmt::format("<div class=\"repeat\"><code>{}</code></div>\n",
                        markup_text(result.repeat, most_log_bytes));
  }
  html += first_of(findings, most_findings, finding_html);
  html += log_html("Details", result.detail, result.fails());
  html += log_html("Log", result.log, false);
  html += first_of(result.traces, most_traces, trace_html);
  if (!result.folder.empty()) {
    html += fmt::format("<p class=\"minor\">Took {}. Its files are in <code>{}</code></p>\n",
                        util::format_duration(result.duration), markup_text(result.folder));
  }
  return section(id, title_of(result), badge(result), html);
}

std::string panel(const model::Gap& gap, std::string_view id) {
  return section(id, fmt::format("{} on {}", gap.scenario, gap.backend), missing_badge,
                 fmt::format("<p>No result: {}</p>\n", markup_text(gap.reason)));
}

}  // namespace tracevet::report::html
