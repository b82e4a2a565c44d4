#include "report/junit.hpp"

#include <map>

#include <fmt/format.h>

#include "report/abridged_diff.hpp"
#include "report/markup.hpp"
#include "report/phrases.hpp"
#include "report/run_text.hpp"

namespace tracevet::report {
namespace {

using model::Status;

/// For what belongs to no back end.
constexpr std::string_view general = "report";

struct TestCase {
  std::string suite;
  std::string name;
  std::string_view outcome;  ///< "failure", "error", "skipped", or nothing for a pass.
  std::string_view type;
  std::string message;
  std::string text;
  util::Nanoseconds duration = 0;
  bool simulated = false;
};

/// A failure is a verdict on the profiler. An error means that there was none.
std::string_view outcome_of(const model::Result& result) {
  const Status status = result.status();
  if (!result.fails()) return status == Status::pass ? "" : "skipped";
  const bool is_error =
      status == Status::crash || status == Status::timeout || status == Status::broken;
  return is_error ? "error" : "failure";
}

double seconds(util::Nanoseconds duration) { return static_cast<double>(duration) / util::second; }

std::string totals(std::span<const TestCase> cases) {
  const auto count = [&](std::string_view outcome) {
    return std::ranges::count(cases, outcome, &TestCase::outcome);
  };
  double time = 0;
  for (const TestCase& test : cases) time += seconds(test.duration);
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")",
                     cases.size(), count("failure"), count("error"), count("skipped"), time);
}

std::string element(const TestCase& test) {
  std::string content;
  if (!test.outcome.empty()) {
    content = fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", test.outcome, test.type,
                          markup_text(test.message), markup_lines(test.text));
  } else if (!test.text.empty()) {
    content = fmt::format("<system-out>{}</system-out>", markup_lines(test.text));
  }
  return fmt::format(R"(<testcase classname="tracevet.{}" name="{}" time="{:.3f}">{}</testcase>)",
                     markup_text(test.suite), markup_text(test.name), seconds(test.duration),
                     content);
}

std::string document(std::span<const TestCase> cases) {
  std::map<std::string_view, std::vector<TestCase>> suites;
  for (const TestCase& test : cases) suites[test.suite].push_back(test);
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += fmt::format("<testsuites name=\"tracevet\" {}>\n", totals(cases));
  for (const auto& [name, members] : suites) {
    xml +=
        fmt::format("  <testsuite name=\"tracevet.{}\" {}>\n", markup_text(name), totals(members));
    if (members.front().simulated)
      xml += R"(    <properties><property name="simulated" value="true"/></properties>)"
             "\n";
    for (const TestCase& test : members) xml += fmt::format("    {}\n", element(test));
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace

std::string JUnit::render(const model::Summary& summary, const Style& /*style*/) {
  std::vector<TestCase> cases;
  for (const model::Result& result : summary.results) {
    cases.push_back({result.backend, result.scenario, outcome_of(result), name_of(result.status()),
                     result.verdict.reason, result_text(result, {}), result.outcome.duration,
                     result.simulated});
  }
  // A run can do without a step that failed, such as the build of a baseline.
  const bool has_passed = summary.exit_status() == model::ExitStatus::as_expected;
  for (const model::Source& source : summary.sources) {
    for (const auto& [name, status, command, log, duration] : source.steps) {
      const bool has_failed = status == model::StepStatus::failed;
      std::string_view outcome =
          has_failed || status == model::StepStatus::planned ? "skipped" : "";
      if (has_failed && !has_passed) outcome = "error";
      cases.push_back({"steps", name, outcome, name_of(status), log, command, duration});
    }
  }
  for (const auto& [backend, scenario, reason, untested] : summary.missing) {
    cases.push_back({backend.empty() ? std::string(general) : backend,
                     scenario.empty() ? reason : scenario, "error", "missing", reason});
  }
  for (const auto& [severity, message, untested] : summary.notices) {
    if (severity == model::Severity::error)
      cases.push_back({std::string(general), message, "error", "notice", message});
  }
  return document(cases);
}

std::string JUnit::render(const model::DiffReport& whole, const Style& style) {
  const model::DiffReport diff = abridged(whole, style);
  const std::string sides = fmt::format("A: {}\nB: {}\n", diff.a.path, diff.b.path);
  std::vector<TestCase> cases;
  for (const model::Difference& each : diff.differences) {
    cases.push_back({"diff", title_of(each), "failure", name_of(each.aspect), readings_of(each),
                     sides + each.detail});
  }
  if (cases.empty()) cases.push_back({.suite = "diff", .name = "no difference", .text = sides});
  for (const std::string& note : diff.notes)
    cases.push_back({"diff", note, "skipped", "note", note});
  return document(cases);
}

}  // namespace tracevet::report
