#include "report/html/panel.hpp"

#include <fmt/format.h>

#include "report/cause_text.hpp"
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

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// What a message has between backticks is set as code.
std::string prose(std::string_view text) {
  std::string html = markup_text(text);
  if (std::ranges::count(html, '`') % 2 != 0) return html;
  for (std::size_t at = 0; (at = html.find('`', at)) != std::string::npos;) {
    html.replace(at, 1, "<code>");
    html.replace(html.find('`', at), 1, "</code>");
  }
  return html;
}

std::string finding_html(const model::Finding& finding) {
  const std::string examples =
      first_of(finding.examples, most_examples, [&](const model::Example& example) {
        return fmt::format("<p class=\"example\"><span>{}</span> {}</p>\n",
                           markup_text(locate(example, file_name(finding.path))),
                           markup_text(example.text));
      });
  return fmt::format(
      "<article class=\"{0}\">\n<h3><b>{0}[{1}]</b> {2}</h3>\n{3}{4}"
      "<p class=\"minor\">{5}See <code>tracevet explain {1}</code>.</p>\n</article>\n",
      name_of(finding.severity), markup_text(finding.rule), prose(finding.message),
      finding.timeline ? picture(*finding.timeline) : "", examples,
      finding.impact.empty() ? "" : "Impact: " + prose(finding.impact) + ". ");
}

/// Errors first, whichever trace has them.
std::string findings_html(const model::Result& result) {
  std::vector<model::Finding> findings = result.outcome.findings();
  std::ranges::stable_sort(findings, {}, &model::Finding::severity);
  return first_of(findings, most_findings, finding_html);
}

std::string folded(std::string_view summary, std::string_view content, bool is_open = false) {
  return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", is_open ? " open" : "",
                     summary, content);
}

/// What was checked: a pass over nothing proves nothing.
std::string trace_html(const model::TraceReport& trace, bool is_open) {
  if (trace.path.empty()) return "";
  std::string html =
      first_of(trace.expectations, most_findings, [](const model::ExpectationOutcome& each) {
        return fmt::format("<p class=\"example\"><span class=\"badge {}\">{}</span> {}</p>\n",
                           each.met ? "good" : "bad", each.met ? "met" : "missed",
                           markup_text(each.spec));
      });
  html += R"(<p class="minor">Events that each rule checked</p><ul class="counts">)";
  std::vector<model::Coverage> rules = trace.rules;
  std::ranges::sort(rules, {}, &model::Coverage::rule);
  for (const auto& [rule, checked] : rules) {
    if (checked > 0)
      html += fmt::format("<li>{} <b>{}</b>", markup_text(rule), util::with_commas(checked));
  }
  return folded(fmt::format("{} <small>{}</small>", markup_text(file_name(trace.path)),
                            markup_text(scope_of(trace))),
                html + "</ul>", is_open);
}

/// The end of a log is what explains a failure.
std::string log_html(std::string_view title, std::string_view text, bool is_open) {
  if (text.empty()) return "";
  const std::size_t cut = text.size() - std::min(text.size(), most_log_bytes);
  return folded(title,
                fmt::format("<pre>{}{}</pre>", cut > 0 ? "…" : "", markup_lines(text.substr(cut))),
                is_open);
}

std::string paragraph(std::string_view text) {
  return text.empty() ? "" : fmt::format("<p>{}</p>\n", prose(text));
}

std::string repeat_html(const model::Result& result) {
  if (result.repeat.empty()) return "";
  return fmt::format("<div class=\"repeat\"><code>{}</code></div>\n",
                     markup_text(result.repeat, most_log_bytes));
}

std::string section(std::string_view id, std::string_view title, std::string_view badge,
                    std::string_view content) {
  return fmt::format("<section id=\"{}\"><h2>{} {}</h2>\n{}</section>\n", id, markup_text(title),
                     badge, content);
}

}  // namespace

std::string_view tone_of(const model::Result& result) {
  if (result.fails()) return "bad";
  if (result.status() == model::Status::pass) return "good";
  return result.verdict.known || result.status() == model::Status::known_fail ? "known" : "idle";
}

std::string badge(const model::Result& result) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", tone_of(result),
                     name_of(result.status()));
}

std::string short_panel(const model::Result& result, std::string_view id) {
  return section(id, title_of(result), badge(result),
                 paragraph(result.verdict.reason) + repeat_html(result));
}

std::string long_panel(const model::Result& result, std::string_view id) {
  std::string html;
  if (!is_told_by_a_finding(result) &&
      !(result.verdict.known && result.verdict.known->reason == result.verdict.reason))
    html += paragraph(result.verdict.reason);
  if (result.verdict.known) html += paragraph("Known: " + describe(*result.verdict.known));
  if (result.verdict.known && result.outcome.traces.empty() && is_failure(result.outcome.status))
    html += paragraph(result.outcome.reason);
  if (!result.verdict.before.empty()) html += paragraph("Before, " + result.verdict.before);
  const std::string findings = findings_html(result);
  html += repeat_html(result) + findings +
          log_html("Native stack", result.outcome.stack, result.fails()) +
          log_html("Details", result.outcome.detail, result.fails());
  html += first_of(result.outcome.traces, most_traces, [&](const model::TraceReport& trace) {
    return trace_html(trace, findings.empty() && &trace == result.outcome.traces.data());
  });
  if (result.outcome.log != result.outcome.detail)
    html += log_html("Log", result.outcome.log, false);
  if (!result.outcome.folder.empty()) {
    html += fmt::format("<p class=\"minor\">Took {}. Its files are in <code>{}</code></p>\n",
                        util::format_duration(result.outcome.duration),
                        markup_text(result.outcome.folder));
  }
  return section(id, title_of(result), badge(result), html);
}

std::string cause_card(const model::Cause& cause, std::string_view control) {
  const model::Finding& example = cause.example;
  return fmt::format(
      "<label class=\"cause {0}\">{1}<span><b>{0}[{2}]</b> {3}</span>\n<small>Hit "
      "{4}.{5}</small></label>\n",
      name_of(example.severity), control, markup_text(example.rule), prose(example.message),
      markup_text(reach_of(cause)),
      cause.consequences.empty() ? ""
                                 : " It also caused " + markup_text(consequences_of(cause)) + '.');
}

std::string gap_panel(const model::Gap& gap, std::string_view id) {
  return section(id, fmt::format("{} on {}", gap.scenario, gap.backend), missing_badge,
                 paragraph("No result: " + gap.reason));
}

}  // namespace tracevet::report::html
