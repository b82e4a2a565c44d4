#include "model/first_release.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tracevet::model::first_release {
namespace {

/// Of "… was killed by signal 6 (Aborted)" or "… exited with status 3".
std::string crash_code(std::string_view reason) {
  constexpr std::string_view at_exit = " while shutting down";
  const bool is_at_exit = reason.ends_with(at_exit);
  if (is_at_exit) reason.remove_suffix(at_exit.size());
  std::string code;
  if (const auto open = reason.rfind('('); reason.ends_with(')') && open != std::string::npos) {
    code = util::lower_case(reason.substr(open + 1, reason.size() - open - 2));
  } else if (const auto status = reason.rfind("status "); status != std::string::npos) {
    code = "exit " + std::string(reason.substr(status));
  } else {
    return "";
  }
  return util::replace_all(code, " ", "-") + (is_at_exit ? "-at-exit" : "");
}

}  // namespace

void name_expectations(TraceReport& trace) {
  auto missed = trace.expectations.begin();
  for (Finding& finding : trace.findings) {
    if (finding.rule != "expectation" || !finding.code.empty()) continue;
    missed = std::ranges::find(missed, trace.expectations.end(), false, &ExpectationOutcome::met);
    if (missed != trace.expectations.end()) finding.expectation = missed++->spec;
  }
}

Failure failure_of(Status status, const std::string& reason) {
  Failure failure{.rule = std::string(name_of(status)), .message = reason};
  if (status == Status::crash) failure.code = crash_code(reason);
  if (status == Status::timeout) failure.code = "time-limit";
  return failure;
}

void infer_outcome(Result& result) {
  Outcome& outcome = result.outcome;
  Verdict& verdict = result.verdict;
  const bool is_overruled = verdict.status == Status::flaky || verdict.status == Status::known_fail;
  outcome.status = is_overruled ? Status::fail : verdict.status;
  outcome.reason = verdict.reason;
  // It put "STATUS: REASON" in a flaky result's reason, and at the top of an excused one's detail.
  const std::string& symptom = verdict.status == Status::flaky ? verdict.reason : outcome.detail;
  for (const Status status : {Status::fail, Status::crash, Status::timeout, Status::broken}) {
    const std::string start = std::string(name_of(status)) + ": ";
    if (!is_overruled || !symptom.starts_with(start)) continue;
    outcome.status = status;
    outcome.reason = symptom.substr(0, symptom.find('\n')).substr(start.size());
  }
  if (!is_failure(outcome.status)) return;

  bool is_told = is_overruled && outcome.reason == verdict.reason;
  for (const Finding& finding : outcome.findings()) {
    const bool is_reason = finding.headline() == outcome.reason;
    is_told = is_told || is_reason;
    if (finding.severity == Severity::error || is_reason)
      outcome.failures.push_back(static_cast<const Failure&>(finding));
  }
  if (outcome.failures.empty() || (!is_told && !outcome.reason.empty()))
    outcome.failures.insert(outcome.failures.begin(), failure_of(outcome.status, outcome.reason));
  if (result.fails()) verdict.unexcused = outcome.failures;
}

}  // namespace tracevet::model::first_release
