#include "model/summary.hpp"

#include <fmt/format.h>

namespace tracevet::model {
namespace {

Result result_of(const TraceReport& trace, bool strict) {
  Result result{
      .backend = trace.backend, .scenario = trace.path, .repeat = trace.repeat, .traces = {trace}};
  const auto first = std::ranges::find_if(trace.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error || (strict && finding.severity == Severity::warning);
  });
  if (first != trace.findings.end()) {
    result.status = Status::fail;
    result.reason = fmt::format("{}: {}", first->rule, first->message);
  }
  return result;
}

}  // namespace

bool Summary::fails() const {
  return !missing.empty() || has_error(notices) || std::ranges::any_of(results, &Result::fails);
}

Summary summarise(const RunReport& run) {
  return {.sources = {{run.folder, run.facts, run.shard, run.fault, run.steps, run.comparison}},
          .results = run.results,
          .notices = run.notices};
}

Summary summarise(const CheckReport& check) {
  Summary summary;
  for (const TraceReport& trace : check.traces)
    summary.results.push_back(result_of(trace, check.strict));
  for (const Refusal& refusal : check.refusals)
    summary.missing.push_back({.scenario = refusal.path, .reason = refusal.reason});
  return summary;
}

}  // namespace tracevet::model
