#include "model/result.hpp"

#include <algorithm>
#include <iterator>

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
  Verdict verdict{.status = outcome.status, .reason = outcome.reason};
  std::ranges::transform(outcome.failures, std::back_inserter(verdict.unexcused), &Failure::id);
  return verdict;
}

bool Result::fails() const {
  if (status() == Status::flaky) return !verdict.known;
  return is_failure(status()) || status() == Status::unexpected_pass;
}

std::vector<Failure> Result::unexcused() const {
  std::vector<Failure> failures = outcome.failures;
  std::erase_if(failures, [&](const Failure& failure) {
    return std::ranges::count(verdict.unexcused, failure.id()) == 0;
  });
  return failures;
}

}  // namespace tracevet::model
