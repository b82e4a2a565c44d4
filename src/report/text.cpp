#include "report/text.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "report/diff_text.hpp"
#include "report/doctor_text.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

using model::Severity;
using model::Status;
using util::Colour;
using util::count_of;
using util::printable;

Colour colour_of(Severity severity) {
  if (severity == Severity::error) return Colour::red;
  return severity == Severity::warning ? Colour::yellow : Colour::blue;
}

Colour colour_of(Status status) {
  if (is_failure(status)) return Colour::red;
  return status == Status::pass ? Colour::green : Colour::dim;
}

/// "1 error, 2 notes", or "ok".
std::string tally(std::span<const model::Finding> findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const std::size_t count = count_severity(findings, severity);
    if (count > 0) parts.push_back(count_of(count, name_of(severity)));
  }
  if (count_severity(findings, Severity::note) == findings.size())
    parts.emplace(parts.begin(), "ok");
  return util::join(parts, ", ");
}

class TextWriter {
 public:
  explicit TextWriter(const util::Palette& paint) : paint_(paint) {}

  std::string take() { return std::move(text_); }

  void write(const model::CheckReport& report) {
    std::vector<model::Finding> all;
    for (const model::TraceReport& trace : report.traces) {
      if (!trace.findings.empty() && !text_.empty()) line("");
      for (const model::Finding& finding : trace.findings) write(finding);
      line("{}: {} ({})", printable(trace.path), paint_(Colour::bold, tally(trace.findings)),
           scope_of(trace));
      all.insert(all.end(), trace.findings.begin(), trace.findings.end());
    }
    if (report.traces.size() > 1) {
      line("\n{}: {}", count_of(report.traces.size(), "trace"), paint_(Colour::bold, tally(all)));
    }
  }

  void write(const model::DiffReport& report) { text_ += diff_text(report, paint_); }

  void write(const model::EventReport& report) {
    constexpr std::size_t name_width = 100;
    if (report.events.empty()) return line("no events");
    line("{:>9} {:>9}  {:<12}  name", "line", "duration", "kind");
    for (const model::ListedEvent& event : report.events) {
      line("{:>9} {:>9}  {:<12}  {}{}{}", event.place.line, util::format_duration(event.duration),
           event.kind, printable(util::shorten(event.name, name_width)),
           event.kernel_class.empty() ? "" : fmt::format(" ({})", event.kernel_class),
           event.op.empty() ? "" : paint_(Colour::dim, " under " + printable(event.op)));
    }
  }

  void write(const model::KernelReport& report) {
    constexpr std::size_t name_width = 120;
    if (report.kernels.empty()) return line("no kernels");
    if (report.kernels.front().usage) line("{:<11} {:>9} {:>9}  name", "class", "count", "time");
    for (const auto& [name, kernel_class, usage] : report.kernels) {
      if (usage) {
        line("{:<11} {:>9} {:>9}  {}", kernel_class, util::with_commas(usage->count),
             util::format_duration(usage->total), printable(util::shorten(name, name_width)));
      } else {
        line("{}\t{}", kernel_class, printable(name));
      }
    }
  }

  void write(const model::RepairReport& report) {
    for (const model::Change& change : report.changes) {
      line("{}, in {}: {}", paint_(Colour::bold, change.problem), count_of(change.count, "place"),
           change.action);
      write(change.examples, report.input);
    }
    line("{}: {} kept, {} dropped{}", printable(report.output), count_of(report.events, "event"),
         util::with_commas(report.dropped_events),
         report.changes.empty() ? "; nothing needed mending" : "");
  }

  void write(const model::RunReport& report) {
    std::map<Status, std::size_t> counts;
    for (const model::Result& result : report.results) {
      ++counts[result.status];
      line("{}", result_line(result, paint_));
    }
    line("");
    for (const model::Result& result : report.results) explain(result);

    std::vector<std::string> parts;
    for (const auto& [status, count] : counts) {
      parts.push_back(paint_(colour_of(status), fmt::format("{} {}", count, name_of(status))));
    }
    line("PyTorch {}: {}; traces and logs are in {}", printable(report.facts.torch_version),
         util::join(parts, ", "), printable(report.folder));
  }

  void write(const model::DoctorReport& report) { text_ += doctor_text(report, paint_); }

  void write(const model::Catalogue& catalogue) {
    std::size_t width = 0;
    for (const model::Topic& topic : catalogue.topics) width = std::max(width, topic.name.size());
    for (const model::Topic& topic : catalogue.topics) {
      line("{:<{}}  {}", printable(topic.name), width, printable(topic.summary));
    }
  }

  void write(const model::Topic& topic) {
    line("{}: {}\n\n{}", paint_(Colour::bold, topic.name), topic.summary, topic.explanation);
  }

 private:
  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  void write(const model::Finding& finding) {
    const std::string label = fmt::format("{}[{}]", name_of(finding.severity), finding.rule);
    line("{}: {}", paint_(colour_of(finding.severity), label),
         paint_(Colour::bold, printable(finding.message)));
    write(finding.examples, finding.path);
    const std::string bullet = paint_(Colour::blue, "=");
    if (!finding.impact.empty()) line("  {} {}", bullet, printable(finding.impact));
    line("  {} see `tracevet explain {}`\n", bullet, finding.rule);
  }

  void write(const std::vector<model::Example>& examples, std::string_view path) {
    for (const auto& [text, place] : examples) {
      line("  {} {}{}  {}", paint_(Colour::blue, "-->"), printable(path),
           place ? position(*place) : "", printable(text));
    }
  }

  /// In a minified file everything is on line 1, and the column is what locates it.
  static std::string position(model::Place place) {
    return place.line == 1 ? fmt::format(":1:{}", place.offset + 1)
                           : fmt::format(":{}", place.line);
  }

  static std::string scope_of(const model::TraceReport& trace) {
    const auto applied = std::ranges::count_if(trace.rules, &model::Coverage::checked);
    std::string scope =
        fmt::format("{}, {}, {} of {} applied", printable(trace.backend),
                    count_of(trace.events, "event"), applied, count_of(trace.rules.size(), "rule"));
    if (trace.expectations.empty()) return scope;
    return fmt::format("{}, {} of {} met", scope,
                       std::ranges::count_if(trace.expectations, &model::ExpectationOutcome::met),
                       count_of(trace.expectations.size(), "expectation"));
  }

  void explain(const model::Result& result) {
    std::vector<model::Finding> findings = result.findings();
    std::erase_if(findings, [](const auto& finding) { return finding.severity == Severity::note; });
    if (findings.empty() && !is_failure(result.status)) return;

    line("{}\n",
         paint_(Colour::bold, printable(fmt::format("--- {} on {}: {}", result.scenario,
                                                    result.backend, name_of(result.status)))));
    for (const model::Finding& finding : findings) write(finding);
    for (const auto detail : util::lines_of(result.detail)) line("  | {}", printable(detail));
    if (!result.detail.empty()) line("");
    line("  files:  {}\n  repeat: {}\n", printable(result.folder), result.repeat);
  }

  util::Palette paint_;
  std::string text_;
};

}  // namespace

std::string render_text(const model::Document& document, const util::Palette& paint) {
  TextWriter writer(paint);
  std::visit([&](const auto& content) { writer.write(content); }, document);
  return writer.take();
}

std::string result_line(const model::Result& result, const util::Palette& paint) {
  const std::string status = fmt::format("{:<11}", name_of(result.status));
  const std::string line = fmt::format(
      "{}  {:<5} {:<14} {:>7}", paint(colour_of(result.status), status), printable(result.backend),
      printable(result.scenario), util::format_duration(result.duration));
  return result.reason.empty() ? line : fmt::format("{}  {}", line, printable(result.reason));
}

}  // namespace tracevet::report
