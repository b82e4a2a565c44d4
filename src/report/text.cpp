#include "report/text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "report/diff_text.hpp"
#include "report/doctor_text.hpp"
#include "report/finding_text.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/plan_text.hpp"
#include "report/reduction_text.hpp"
#include "report/run_text.hpp"
#include "util/text.hpp"

namespace tracevet::report {
namespace {

using util::Colour;
using util::count_of;
using util::printable;

class TextWriter {
 public:
  explicit TextWriter(const Style& style) : style_(style), paint_(style.paint) {}

  std::string take() { return std::move(text_); }

  void write(const model::CheckReport& report) {
    std::vector<model::Finding> all;
    for (const model::TraceReport& trace : report.traces) {
      if (!trace.findings.empty() && !text_.empty()) line("");
      for (const model::Finding& finding : trace.findings)
        line("{}", finding_text(finding, paint_));
      line("{}: {} ({})", printable(trace.path), paint_(Colour::bold, tally(trace.findings)),
           printable(scope_of(trace)));
      all.insert(all.end(), trace.findings.begin(), trace.findings.end());
    }
    if (report.traces.size() > 1) {
      line("\n{}: {}", count_of(report.traces.size(), "trace"), paint_(Colour::bold, tally(all)));
    }
  }

  void write(const model::DiffReport& report) { text_ += diff_text(report, style_); }

  void write(const model::EventReport& report) {
    constexpr std::size_t name_width = 100;
    if (report.events.empty()) return line("no events");
    const bool has_lines = report.events.front().place.has_line();
    if (report.is_first)
      line("{:>9} {:>9}  {:<12}  name", has_lines ? "line" : "byte", "duration", "kind");
    for (const model::ListedEvent& event : report.events) {
      line("{:>9} {:>9}  {:<12}  {}{}{}", has_lines ? event.place.line : event.place.offset,
           util::format_duration(event.duration), event.kind,
           printable(util::shorten(event.name, name_width)),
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
    if (report.classes.empty()) return;
    const auto sum = [&](std::string_view name, const model::KernelUsage& usage, double share) {
      line("{:<11} {:>9} {:>9} {:>6.1f}%", name, util::with_commas(usage.count),
           util::format_duration(usage.total), 100 * share);
    };
    line("\n{:<11} {:>9} {:>9} {:>7}", "class", "count", "time", "share");
    for (const auto& [name, usage, share] : report.classes) sum(name, usage, share);
    sum("total", report.total, report.total.total > 0 ? 1 : 0);
  }

  void write(const model::RepairReport& report) {
    for (const model::Change& change : report.changes) {
      line("{}, in {}: {}", paint_(Colour::bold, change.problem), count_of(change.count, "place"),
           change.action);
      text_ += examples_text(change.examples, report.input, paint_);
    }
    line("{}: {} kept, {} dropped{}", printable(report.output), count_of(report.events, "event"),
         util::with_commas(report.dropped_events),
         report.changes.empty() ? "; nothing needed mending" : "");
  }

  void write(const model::ReductionReport& report) { text_ += reduction_text(report, paint_); }

  void write(const model::RunReport& report) { text_ += run_text(summarise(report), style_); }

  void write(const model::Comparison& report) { text_ += run_text(summarise(report), style_); }

  void write(const model::Integration& report) { text_ += run_text(summarise(report), style_); }

  void write(const model::Summary& summary) { text_ += summary_text(summary, style_); }

  void write(const model::DoctorReport& report) { text_ += doctor_text(report, paint_); }

  void write(const model::Plan& plan) { text_ += plan_text(plan, paint_); }

  void write(const model::PlanLint& lint) { text_ += plan_text(lint, paint_); }

  void write(const model::Catalogue& catalogue) {
    std::size_t width = 0;
    for (const model::Topic& topic : catalogue.topics) width = std::max(width, topic.name.size());
    for (const model::Topic& topic : catalogue.topics) {
      line("{:<{}}  {}", printable(topic.name), width, printable(topic.summary));
    }
  }

  void write(const model::Topic& topic) {
    line("{}: {}\n\n{}", paint_(Colour::bold, topic.name), topic.summary, topic.explanation);
    std::size_t width = 0;
    for (const model::TopicCode& code : topic.codes) width = std::max(width, code.name.size());
    if (!topic.codes.empty()) line("\nCodes:");
    for (const model::TopicCode& code : topic.codes)
      line("  {:<{}}  {:<7}  {}", code.name, width, name_of(code.severity), code.summary);
  }

 private:
  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  Style style_;
  util::Palette paint_;
  std::string text_;
};

}  // namespace

std::string render_text(const model::Document& document, const Style& style) {
  TextWriter writer(style);
  std::visit([&](const auto& content) { writer.write(content); }, document);
  return without_commands(writer.take());
}

}  // namespace tracevet::report
