#include "report/phrases.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "util/text.hpp"

namespace tracevet::report {

using model::Severity;
using util::count_of;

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

std::string tally(const model::Summary& summary) {
  std::map<model::Status, std::size_t> counts;
  for (const model::Result& result : summary.results) ++counts[result.status()];
  std::vector<std::string> parts;
  parts.reserve(counts.size() + 1);
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", util::with_commas(count), name_of(status)));
  if (!summary.missing.empty())
    parts.push_back(util::with_commas(summary.missing.size()) + " missing");
  model::ComparisonTotals all;
  for (const model::Source& source : summary.sources) {
    if (!source.comparison) continue;
    all.broke += source.comparison->broke;
    all.fixed += source.comparison->fixed;
    all.compared += source.comparison->compared;
  }
  if (all.compared > 0) {
    parts.push_back(fmt::format("the candidate broke {} and fixed {} of {}", all.broke, all.fixed,
                                all.compared));
  }
  if (parts.empty() && is_only_built(summary)) return "not yet tested";
  return parts.empty() ? "no result" : util::join(parts, ", ");
}

std::string tally(const model::DiffReport& diff) {
  const std::size_t count = diff.differences.size();
  return fmt::format("{} in {} compared",
                     count == 0 ? "no difference" : count_of(count, "difference"),
                     count_of(diff.compared, "fact"));
}

std::string scope_of(const model::TraceReport& trace) {
  const auto applied = std::ranges::count_if(trace.rules, &model::Coverage::checked);
  std::string scope = fmt::format("{}, {}", trace.backend, count_of(trace.events, "event"));
  if (!trace.rules.empty())
    scope += fmt::format(", {} of {} applied", applied, count_of(trace.rules.size(), "rule"));
  if (trace.expectations.empty()) return scope;
  return fmt::format("{}, {} of {} met", scope,
                     std::ranges::count_if(trace.expectations, &model::ExpectationOutcome::met),
                     count_of(trace.expectations.size(), "expectation"));
}

std::string locate(const model::Example& example, std::string_view path) {
  if (!example.place) return std::string(path);
  if (!example.place->has_line()) return fmt::format("{}, byte {}", path, example.place->offset);
  // In a minified file everything is on line 1, and the column is what locates it.
  if (example.place->line == 1) return fmt::format("{}:1:{}", path, example.place->offset + 1);
  return fmt::format("{}:{}", path, example.place->line);
}

std::string backend_of(const model::Result& result) {
  return result.backend + (result.simulated ? " (simulated)" : "");
}

std::string title_of(const model::Result& result) {
  return fmt::format("{} on {}", result.scenario, backend_of(result));
}

std::string group_of(const model::Difference& difference) {
  return fmt::format("{}{}{}", difference.scope, difference.scope.empty() ? "" : ": ",
                     name_of(difference.aspect));
}

std::string title_of(const model::Difference& difference) {
  return fmt::format("{}: {}", group_of(difference), difference.subject);
}

std::string readings_of(const model::Difference& difference) {
  return fmt::format("A: {}, B: {}", model::text_of(difference.a), model::text_of(difference.b));
}

std::string_view noun_of(const model::Summary& summary) {
  return summary.sources.empty() ? "trace" : "scenario";
}

std::string describe(const model::Candidate& kineto) {
  constexpr std::size_t digits = 12;
  const std::string origin =
      kineto.applied_to.empty()
          ? ""
          : fmt::format(", built from commit {:.10} with the change applied", kineto.applied_to);
  return fmt::format("Kineto {} {} (sha256 {}){}", kineto.route, kineto.path,
                     kineto.sha256.substr(0, digits), origin);
}

std::string describe(const model::Source& source) {
  if (source.is_junit) return "JUnit results";
  const model::Facts& facts = source.facts;
  std::vector<std::string> parts;
  if (!facts.torch_version.empty()) parts.push_back("PyTorch " + facts.torch_version);
  if (facts.kineto) parts.push_back(describe(*facts.kineto));
  if (source.shard.count > 1)
    parts.push_back(fmt::format("shard {}/{}", source.shard.index, source.shard.count));
  for (const model::BackendFacts& backend : facts.backends) {
    if (backend.available && !backend.device_name.empty())
      parts.push_back(fmt::format("{} {}on {}", backend.name,
                                  backend.simulated ? "(simulated) " : "", backend.device_name));
  }
  if (!source.fault.empty()) parts.push_back(fmt::format("with {} injected", source.fault));
  return parts.empty() ? "no facts were recorded" : util::join(parts, ", ");
}

std::string describe(const model::Step& step) {
  const std::string time = step.duration > 0 ? " in " + util::format_duration(step.duration) : "";
  return fmt::format("{}{}: {}", name_of(step.status), time, step.command);
}

std::string describe(const model::Excuse& excuse) {
  std::string text = excuse.reason;
  if (!excuse.expires.empty()) text += fmt::format(" (until {})", excuse.expires);
  return excuse.link.empty() ? text : fmt::format("{} {}", text, excuse.link);
}

std::string simulation_note(const model::Summary& summary) {
  std::set<std::string> names;
  for (const model::Result& result : summary.results) {
    if (result.simulated) names.insert(result.backend);
  }
  if (names.empty()) return "";
  return "simulated, and so no evidence about hardware: " +
         util::join(std::vector(names.begin(), names.end()), ", ");
}

std::vector<model::Notice> notices_of(const model::Summary& summary) {
  constexpr std::size_t most_names = 20;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> causes;
  for (const auto& [backend, scenario, reason, untested] : summary.missing) {
    std::vector<std::string>& names = causes[{backend, reason}];
    if (!scenario.empty()) names.push_back(scenario);
  }
  std::vector<model::Notice> notices;
  for (const auto& [cause, names] : causes) {
    const auto& [backend, reason] = cause;
    notices.push_back({Severity::error,
                       fmt::format("missing {}{}: {}",
                                   names.empty() ? "results" : util::list_some(names, most_names),
                                   backend.empty() ? "" : " on " + backend, reason)});
  }
  notices.insert(notices.end(), summary.notices.begin(), summary.notices.end());
  return notices;
}

bool is_told_by_a_finding(const model::Result& result) {
  const std::string& reason = result.verdict.reason;
  return reason.empty() ||
         std::ranges::count(result.outcome.findings(), reason, &model::Failure::headline) > 0;
}

bool needs_telling(const model::Result& result) {
  if (result.fails() || result.verdict.known) return result.fails();
  return std::ranges::any_of(result.outcome.traces, [](const model::TraceReport& trace) {
    return count_severity(trace.findings, Severity::note) < trace.findings.size();
  });
}

bool is_only_built(const model::Summary& summary) {
  return summary.results.empty() && std::ranges::any_of(summary.sources, [](const auto& run) {
           return !run.steps.empty() && !run.comparison;
         });
}

bool is_grouped(const model::Summary& summary, const Style& style) {
  return !style.verbose && !summary.sources.empty();
}

std::vector<const model::Result*> worst_first(std::span<const model::Result> results) {
  std::vector<const model::Result*> order;
  order.reserve(results.size());
  for (const model::Result& result : results) order.push_back(&result);
  std::ranges::stable_sort(order, {}, [](const model::Result* result) {
    return std::pair(!result->fails(), !needs_telling(*result));
  });
  return order;
}

}  // namespace tracevet::report
