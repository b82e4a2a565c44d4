#include "suite/known/ruling.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tracevet::suite {
namespace {

using model::Result;
using model::Severity;
using model::Status;

constexpr std::size_t most_tries_of_a_flaky_test = 3;

bool has_passed(const Result& result) { return result.status == Status::pass; }

/// A test that is marked to fail, and passes, has no symptom that an entry could excuse.
bool has_failed(const Result& result) {
  return is_failure(result.status) && result.status != Status::unexpected_pass;
}

std::string title_of(const Result& result) {
  return fmt::format("{} on {}", result.scenario, result.backend);
}

}  // namespace

std::vector<std::string> symptoms_of(const Result& result, Warnings warnings) {
  if (!has_failed(result)) return {};
  std::vector<std::string> symptoms;
  for (const model::Finding& finding : result.findings()) {
    std::string symptom = fmt::format("{}: {}", finding.rule, finding.message);
    const bool fails = finding.severity == Severity::error || symptom == result.reason ||
                       (finding.severity == Severity::warning && warnings == Warnings::fail);
    if (fails && std::ranges::count(symptoms, symptom) == 0) symptoms.push_back(std::move(symptom));
  }
  if (std::ranges::count(symptoms, result.reason) == 0) {
    // A flaky result has lost its first status, so its reason is a whole symptom.
    symptoms.insert(symptoms.begin(),
                    result.status == Status::flaky
                        ? result.reason
                        : fmt::format("{}: {}", name_of(result.status), result.reason));
  }
  return symptoms;
}

std::optional<model::Excuse> Ruling::skip() const {
  const KnownEntry* entry = find(Action::skip);
  return entry == nullptr ? std::nullopt : std::optional(entry->excuse);
}

bool Ruling::wants_retry(std::span<const Result> tries) const {
  const Result& last = tries.back();
  if (std::ranges::all_of(tries, [&](const Result& each) { return is_allowed_to_flake(each); }))
    return tries.size() < most_tries_of_a_flaky_test;
  std::vector<model::Notice> ignored;
  // A second hang would cost the whole time limit again.
  return tries.size() == 1 && last.status != Status::timeout && settle(tries, ignored).fails();
}

Result Ruling::settle(std::span<const Result> tries, std::vector<model::Notice>& notices) const {
  const auto first_failure = std::ranges::find_if(tries, has_failed);
  if (first_failure == tries.end()) return settle_pass(tries.front(), notices);

  const auto is_surprise = [&](const Result& each) { return !unexcused(each).empty(); };
  const auto surprise = std::ranges::find_if(tries, is_surprise);
  Result result = surprise == tries.end() ? *first_failure : *surprise;
  const std::string symptom =
      surprise == tries.end() ? symptoms_of(result, warnings_).front() : unexcused(result).front();
  if (surprise != tries.end() && !entries_.empty()) {
    notices.push_back({Severity::note, fmt::format("{} has a known failure, but not this one: {}",
                                                   title_of(result), symptom)});
  }

  const bool surprise_went = surprise != tries.end() && !std::ranges::all_of(tries, is_surprise);
  if (surprise_went || std::ranges::any_of(tries, has_passed)) {
    if (surprise == tries.end() && is_allowed_to_flake(result))
      result.known = excuser_of(result)->excuse;
    result.status = Status::flaky;
    result.reason = symptom;
  } else if (surprise == tries.end()) {
    result.known = excuser_of(result)->excuse;
    report_unused(result, notices);
    if (result.findings().empty()) result.detail = fmt::format("{}\n{}", symptom, result.detail);
    result.status = Status::known_fail;
    result.reason = result.known->reason;
  } else if (symptom != symptoms_of(result, warnings_).front() && result.status == Status::fail) {
    result.reason = symptom;
  }
  return result;
}

Result Ruling::settle_pass(Result result, std::vector<model::Notice>& notices) const {
  if (result.status == Status::skip) result.known = skip();
  const KnownEntry* entry = find(Action::fail);
  if (entry == nullptr || !has_passed(result)) return result;
  if (entry->excuse.shipped) {
    notices.push_back(
        {Severity::note,
         fmt::format("{} passes, though tracevet knows it to fail on this release: {}",
                     title_of(result), entry->excuse.reason)});
  } else {
    result.status = Status::unexpected_pass;
    result.reason =
        fmt::format("it passes, so remove or narrow its known failure: {}", entry->excuse.reason);
    result.known = entry->excuse;
  }
  return result;
}

/// Of two bugs in one test, one may have been fixed.
void Ruling::report_unused(const Result& result, std::vector<model::Notice>& notices) const {
  const std::vector<std::string> symptoms = symptoms_of(result, warnings_);
  for (const KnownEntry& entry : entries_) {
    if (entry.action != Action::fail || entry.excuse.shipped ||
        std::ranges::any_of(symptoms, [&](const auto& each) { return entry.excuses(each); }))
      continue;
    notices.push_back(
        {Severity::error,
         fmt::format("{} no longer fails in this way, so remove or narrow the known failure: {}",
                     title_of(result), entry.excuse.reason)});
  }
}

std::vector<std::string> Ruling::unexcused(const Result& result) const {
  std::vector<std::string> symptoms = symptoms_of(result, warnings_);
  std::erase_if(symptoms, [&](const std::string& symptom) {
    return std::ranges::any_of(entries_,
                               [&](const KnownEntry& entry) { return entry.excuses(symptom); });
  });
  return symptoms;
}

const KnownEntry* Ruling::find(Action action) const {
  const auto found = std::ranges::find(entries_, action, &KnownEntry::action);
  return found == entries_.end() ? nullptr : &*found;
}

/// Of the entries that excuse a symptom of it, one that expects failure comes before a flaky one.
const KnownEntry* Ruling::excuser_of(const Result& result) const {
  const std::vector<std::string> symptoms = symptoms_of(result, warnings_);
  const KnownEntry* best = nullptr;
  for (const KnownEntry& entry : entries_) {
    const bool excuses =
        std::ranges::any_of(symptoms, [&](const auto& each) { return entry.excuses(each); });
    if (excuses && (best == nullptr || entry.action < best->action)) best = &entry;
  }
  return best;
}

bool Ruling::is_allowed_to_flake(const Result& result) const {
  return has_failed(result) && unexcused(result).empty() &&
         excuser_of(result)->action == Action::flaky;
}

}  // namespace tracevet::suite
