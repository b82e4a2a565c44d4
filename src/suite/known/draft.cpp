#include "suite/known/draft.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tracevet::suite {
namespace {

constexpr int days_of_a_draft = 90;
constexpr std::string_view digits = "0123456789";

bool is_unit_of_time(std::string_view word) {
  constexpr std::array<std::string_view, 4> units{"ns", "us", "ms", "s"};
  return std::ranges::count(units, word.substr(0, word.find_first_of(",.:;)"))) > 0;
}

/// Counts, times and paths differ from run to run, so each word that has one becomes `*`.
std::string without_figures(std::string_view text) {
  std::string pattern;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    // What took 900 ms may take 1.1 s next time.
    if (pattern.ends_with(" *") && is_unit_of_time(word)) continue;
    const bool varies = !pattern.empty() &&
                        (word.find_first_of(digits) != std::string_view::npos ||
                         word.find('/') != std::string_view::npos || util::printable(word) != word);
    pattern += fmt::format("{}{}", pattern.empty() ? "" : " ", varies ? "*" : word);
  }
  return pattern;
}

}  // namespace

std::string without_measurements(std::string text) {
  constexpr std::size_t shortest = 4;
  for (std::size_t at = 0; (at = text.find_first_of(digits, at)) != std::string::npos;) {
    const std::string_view rest = std::string_view(text).substr(at);
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
    const std::size_t length = number.size();
    // In a fresh container the ids of processes and threads are short.
    const bool is_id = text.substr(0, at).ends_with("id=");
    const bool is_measured = is_id || length >= shortest || number.find('.') < length - 1;
    if (is_measured) text.replace(at, length, 1, '*');
    at += is_measured ? 1 : length;
  }
  return text;
}

/// What is in backticks is an expectation as its scenario wrote it, and after it comes only what
/// was there instead.
std::string generalise(std::string_view symptom) {
  const std::size_t end = symptom.find("`: ");
  if (!symptom.starts_with("expectation: ") || end == std::string_view::npos)
    return without_figures(symptom);
  return without_measurements(std::string(symptom.substr(0, end))) + "`*";
}

KnownEntry draft_entry(const model::Result& result, std::span<const std::string> symptoms,
                       const Circumstances& circumstances) {
  KnownEntry entry{.test = result.scenario,
                   .when = {{"backend", {result.backend}}},
                   .excuse = {.reason = util::printable(symptoms.front()),
                              .expires = date_from_today(days_of_a_draft)}};
  if (const std::string release = release_of(circumstances.at("torch")); !release.empty())
    entry.when.push_back({"torch", {release}});
  // Only an accelerator has a runtime, and the host's architecture seldom matters.
  if (!circumstances.at("runtime").empty() && !circumstances.at("architecture").empty())
    entry.when.push_back({"architecture", {circumstances.at("architecture")}});
  if (!circumstances.at("fault").empty())
    entry.when.push_back({"fault", {circumstances.at("fault")}});

  if (result.status == model::Status::timeout) {
    entry.action = Action::skip;
    return entry;
  }
  if (result.status == model::Status::flaky) entry.action = Action::flaky;
  for (const std::string& symptom : symptoms) {
    std::string pattern = generalise(symptom);
    if (std::ranges::count(entry.failure, pattern) == 0)
      entry.failure.push_back(std::move(pattern));
  }
  return entry;
}

std::vector<KnownEntry> draft_entries(const model::RunReport& run, const KnownFailures& known,
                                      Warnings warnings) {
  std::vector<KnownEntry> drafts;
  for (const model::Result& result : run.results) {
    if (!result.fails()) continue;
    const Circumstances circumstances = circumstances_of(run.facts, result.backend, run.fault);
    const Ruling ruling = known.ruling(result.scenario, circumstances, warnings);
    const std::vector<std::string> symptoms = ruling.unexcused(result);
    if (!symptoms.empty() && !ruling.skip())
      drafts.push_back(draft_entry(result, symptoms, circumstances));
  }
  return drafts;
}

}  // namespace tracevet::suite
