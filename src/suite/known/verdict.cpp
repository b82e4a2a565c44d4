#include "suite/known/verdict.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tracevet::suite {
namespace {

using model::Outcome;
using model::Severity;
using model::Status;
using model::Verdict;

constexpr std::size_t most_attempts_at_a_flaky_test = 3;

bool has_passed(const Outcome& outcome) { return outcome.status == Status::pass; }
bool has_failed(const Outcome& outcome) { return !outcome.failures.empty(); }

const KnownEntry* find(KnownEntries known, Action action) {
  const auto found = std::ranges::find(known, action, &KnownEntry::action);
  return found == known.end() ? nullptr : &*found;
}

bool excuses_any(const KnownEntry& entry, const Outcome& outcome) {
  return std::ranges::any_of(outcome.failures, [&](const auto& it) { return entry.excuses(it); });
}

/// Null unless every failure is excused. An entry that expects failure comes before a flaky one.
const KnownEntry* excuser_of(const Outcome& outcome, KnownEntries known) {
  if (!unexcused(outcome, known).empty()) return nullptr;
  const KnownEntry* best = nullptr;
  for (const KnownEntry& entry : known) {
    if (excuses_any(entry, outcome) && (best == nullptr || entry.action < best->action))
      best = &entry;
  }
  return best;
}

Verdict verdict_on_success(const Outcome& outcome, KnownEntries known) {
  Verdict verdict = Verdict::of(outcome);
  if (const auto* entry = find(known, Action::skip);
      entry != nullptr && outcome.status == Status::skip)
    verdict.known = entry->excuse;
  const KnownEntry* entry = find(known, Action::fail);
  // The user's build may have the fix that a shipped entry lacks.
  if (entry == nullptr || !has_passed(outcome) || entry->excuse.shipped) return verdict;
  return {.status = Status::unexpected_pass,
          .reason = "it passes, so remove or narrow its known failure: " + entry->excuse.reason,
          .known = entry->excuse};
}

Verdict verdict_on_surprise(const Outcome& outcome, bool is_steady, KnownEntries known) {
  const std::vector<model::Failure> failures = unexcused(outcome, known);
  const bool is_first = failures.front() == outcome.failures.front();
  return {.status = is_steady ? outcome.status : Status::flaky,
          .reason = is_steady && is_first ? outcome.reason : failures.front().headline(),
          .unexcused = failures};
}

Verdict verdict_on_known(const Outcome& outcome, bool is_steady, KnownEntries known) {
  const model::Excuse& excuse = excuser_of(outcome, known)->excuse;
  if (is_steady) return {.status = Status::known_fail, .reason = excuse.reason, .known = excuse};
  return {.status = Status::flaky,
          .reason = outcome.failures.front().headline(),
          .known = excuse.flaky ? std::optional(excuse) : std::nullopt};
}

void decide(model::Result& test, std::span<const Outcome> attempts, KnownEntries known) {
  const auto is_surprise = [&](const Outcome& each) { return !unexcused(each, known).empty(); };
  if (const auto surprise = std::ranges::find_if(attempts, is_surprise);
      surprise != attempts.end()) {
    test.outcome = *surprise;
    test.verdict =
        verdict_on_surprise(*surprise, std::ranges::all_of(attempts, is_surprise), known);
  } else if (const auto failed = std::ranges::find_if(attempts, has_failed);
             failed != attempts.end()) {
    test.outcome = *failed;
    test.verdict = verdict_on_known(*failed, std::ranges::none_of(attempts, has_passed), known);
  } else {
    test.outcome = attempts.front();
    test.verdict = verdict_on_success(attempts.front(), known);
  }
}

void remark_on_entries(const model::Result& test, KnownEntries known,
                       std::vector<model::Notice>& notices) {
  const auto remark = [&](Severity severity, std::string_view what, std::string_view detail) {
    notices.push_back({severity, fmt::format("{} {}: {}", test.title(), what, detail)});
  };
  const auto is_users = [](const KnownEntry& entry) { return !entry.excuse.shipped; };
  if (!test.verdict.unexcused.empty() && std::ranges::any_of(known, is_users))
    remark(Severity::note, "has a known failure, but not this one",
           test.verdict.unexcused.front().id());
  for (const KnownEntry& entry : known) {
    if (entry.action != Action::fail) continue;
    if (test.status() == Status::pass)
      return remark(Severity::note, "passes, though tracevet knows it to fail on this release",
                    entry.excuse.reason);
    // Of two bugs in one test, one may have been fixed.
    if (test.status() == Status::known_fail && has_failed(test.outcome) && is_users(entry) &&
        !excuses_any(entry, test.outcome))
      remark(Severity::error, "no longer fails in this way, so remove or narrow the known failure",
             entry.excuse.reason);
  }
}

}  // namespace

std::optional<Outcome> skipped_by(KnownEntries known) {
  const KnownEntry* entry = find(known, Action::skip);
  if (entry == nullptr) return std::nullopt;
  return Outcome{.status = Status::skip, .reason = entry->excuse.reason};
}

std::vector<model::Failure> unexcused(const Outcome& outcome, KnownEntries known) {
  std::vector<model::Failure> failures = outcome.failures;
  std::erase_if(failures, [&](const model::Failure& failure) {
    return std::ranges::any_of(known, [&](const auto& entry) { return entry.excuses(failure); });
  });
  return failures;
}

bool needs_retry(std::span<const Outcome> attempts, KnownEntries known) {
  const auto may_flake = [&](const Outcome& outcome) {
    const KnownEntry* entry = excuser_of(outcome, known);
    return entry != nullptr && entry->action == Action::flaky;
  };
  if (std::ranges::all_of(attempts, may_flake))
    return attempts.size() < most_attempts_at_a_flaky_test;
  // A second hang would cost the whole time limit again.
  if (attempts.size() > 1 || attempts.front().status == Status::timeout) return false;
  model::Result first;
  decide(first, attempts, known);
  return first.fails();
}

model::Result settle(model::Result test, std::span<const Outcome> attempts, KnownEntries known,
                     std::vector<model::Notice>& notices) {
  decide(test, attempts, known);
  remark_on_entries(test, known, notices);
  return test;
}

}  // namespace tracevet::suite
