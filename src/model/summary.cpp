#include "model/summary.hpp"

namespace tracevet::model {

ExitStatus Summary::exit_status() const {
  if (std::ranges::any_of(missing, &Gap::untested) ||
      std::ranges::any_of(notices, &Notice::untested))
    return ExitStatus::unable;
  const bool is_wrong =
      !missing.empty() || has_error(notices) || std::ranges::any_of(results, &Result::fails);
  return is_wrong ? ExitStatus::wrong : ExitStatus::as_expected;
}

Summary summarise(const RunReport& run) {
  return {.sources = {{run.folder, run.facts, run.shard, run.fault}},
          .results = run.results,
          .notices = run.notices};
}

Summary summarise(const Comparison& comparison) {
  Summary summary = summarise(comparison.changes);
  summary.sources.front().comparison = comparison.totals;
  return summary;
}

Summary summarise(const Integration& integration) {
  Summary summary = summarise(integration.run);
  summary.sources.front().steps = integration.steps;
  summary.sources.front().comparison = integration.comparison;
  return summary;
}

Summary summarise(const CheckReport& check) {
  Summary summary;
  for (const TraceReport& trace : check.traces) {
    const Outcome outcome =
        Outcome().with_traces({trace}, check.strict ? Severity::warning : Severity::error);
    summary.results.push_back({.backend = trace.backend,
                               .scenario = trace.path,
                               .repeat = trace.repeat,
                               .outcome = outcome,
                               .verdict = Verdict::of(outcome)});
  }
  for (const Refusal& refusal : check.refusals)
    summary.missing.push_back(
        {.scenario = refusal.path, .reason = refusal.reason, .untested = true});
  return summary;
}

}  // namespace tracevet::model
