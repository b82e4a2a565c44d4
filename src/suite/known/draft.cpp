#include "suite/known/draft.hpp"

#include <algorithm>

#include "suite/known/verdict.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

constexpr int days_of_a_draft = 90;

KnownEntry draft_entry(const model::Result& result, std::span<const model::Failure> failures,
                       const Circumstances& circumstances) {
  KnownEntry entry{.test = result.scenario,
                   .when = {{"backend", {result.backend}}},
                   .excuse = {.reason = util::printable(failures.front().headline()),
                              .expires = date_from_today(days_of_a_draft)}};
  if (const std::string release = release_of(circumstances.at("torch")); !release.empty())
    entry.when.push_back({"torch", {release}});
  // Only an accelerator has a runtime, and the host's architecture seldom matters.
  if (!circumstances.at("runtime").empty() && !circumstances.at("architecture").empty())
    entry.when.push_back({"architecture", {circumstances.at("architecture")}});
  if (!circumstances.at("fault").empty())
    entry.when.push_back({"fault", {circumstances.at("fault")}});

  if (result.status() == model::Status::timeout) {
    entry.action = Action::skip;
    return entry;
  }
  if (result.status() == model::Status::flaky) entry.action = Action::flaky;
  for (const model::Failure& failure : failures) {
    if (std::ranges::count(entry.code, failure.id()) == 0) entry.code.push_back(failure.id());
  }
  return entry;
}

}  // namespace

std::vector<KnownEntry> draft_entries(const model::RunReport& run, const KnownFailures& known,
                                      model::Severity failing) {
  std::vector<KnownEntry> drafts;
  for (const model::Result& result : run.results) {
    if (!result.fails()) continue;
    const Circumstances circumstances = circumstances_of(run.facts, result.backend, run.fault);
    const std::vector<KnownEntry> entries = known.applicable(result.scenario, circumstances);
    const std::vector<model::Failure> failures = unexcused(
        model::Outcome(result.outcome).with_traces(result.outcome.traces, failing), entries);
    if (!failures.empty() && !skipped_by(entries))
      drafts.push_back(draft_entry(result, failures, circumstances));
  }
  return drafts;
}

}  // namespace tracevet::suite
