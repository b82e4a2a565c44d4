#include "suite/known/draft.hpp"

#include <algorithm>

#include "suite/known/verdict.hpp"
#include "util/error.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

constexpr int days_of_a_draft = 90;

/// An entry is made of globs, in which a mask would excuse other failures too.
void require_no_mask(const KnownEntry& entry, std::span<const model::Failure> failures) {
  std::vector<std::string> globs = entry.code;
  globs.push_back(entry.test);
  for (const Condition& condition : entry.when) {
    const auto& [fact, choices] = condition;
    globs.insert(globs.end(), choices.begin(), choices.end());
  }
  for (const model::Failure& failure : failures)
    globs.push_back(util::mask_known_secrets(failure.expectation));
  if (std::ranges::none_of(globs, util::has_mask)) return;
  throw util::Error(
      "cannot draft an entry for {}: a secret is masked in what failed, and the mask would match "
      "anything; write the entry yourself, or run it again without that secret",
      util::quote(entry.test));
}

KnownEntry draft_entry(const model::Result& result, std::span<const model::Failure> failures,
                       const Circumstances& circumstances) {
  KnownEntry entry{
      .test = result.scenario,
      .when = {{"backend", {result.backend}}},
      .excuse = {.reason = util::printable(util::mask_secrets(failures.front().headline())),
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
    // The first release stored no code for an exception.
    const bool has_only_words = failure.code.empty() && failure.count == 0;
    auto& names = has_only_words ? entry.failure : entry.code;
    const auto name =
        has_only_words ? model::without_measurements(failure.headline()) : failure.id();
    if (std::ranges::count(names, name) == 0) names.push_back(name);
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
    if (failures.empty() || skipped_by(entries)) continue;
    drafts.push_back(draft_entry(result, failures, circumstances));
    require_no_mask(drafts.back(), failures);
  }
  return drafts;
}

}  // namespace tracevet::suite
