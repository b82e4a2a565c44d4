#include "model/result.hpp"

namespace tracevet::model {

Outcome Outcome::of(Status status, Failure failure) {
  failure.rule = name_of(status);
  return {.status = status, .reason = failure.message, .failures = {std::move(failure)}};
}

Outcome Outcome::with_traces(std::vector<TraceReport> checked, Severity failing) && {
  traces = std::move(checked);
  for (const Finding& finding : findings()) {
    if (finding.severity <= failing) failures.push_back(static_cast<const Failure&>(finding));
  }
  if (status == Status::pass && !failures.empty()) {
    status = Status::fail;
    reason = failures.front().headline();
  }
  return std::move(*this);
}

std::vector<Finding> Outcome::findings() const {
  std::vector<Finding> all;
  for (const TraceReport& trace : traces)
    all.insert(all.end(), trace.findings.begin(), trace.findings.end());
  return all;
}

Verdict Verdict::of(const Outcome& outcome) {
  return {.status = outcome.status, .reason = outcome.reason, .unexcused = outcome.failures};
}

bool Result::fails() const {
  if (status() == Status::flaky) return !verdict.known;
  return is_failure(status()) || status() == Status::unexpected_pass;
}

}  // namespace tracevet::model
