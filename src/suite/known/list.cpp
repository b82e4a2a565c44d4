#include "suite/known/list.hpp"

#include <algorithm>

#include "util/embedded.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

constexpr std::string_view shipped_file = "known-failures.toml";
constexpr int days_of_a_draft = 90;

using Names = std::vector<std::string_view>;

config::Table shipped_table() {
  const auto file =
      std::ranges::find(util::embedded_files(), shipped_file, &util::EmbeddedFile::path);
  config::Table table = config::Table::parse(std::string(file->content), std::string(shipped_file));
  table.allow_only({"known"});
  return table;
}

bool matches_any(const std::string& glob, const Names& names) {
  return std::ranges::any_of(names,
                             [&](std::string_view name) { return util::glob_matches(glob, name); });
}

std::vector<std::string> problems_of(const KnownEntry& entry, const Names& tests,
                                     const Names& backends) {
  std::vector<std::string> problems;
  if (entry.has_expired())
    problems.push_back(
        fmt::format("it expired on {}; remove it, or give it a new date", entry.excuse.expires));
  if (!tests.empty() && !matches_any(entry.test, tests))
    problems.push_back(util::shorten(util::unknown_name("test", entry.test, tests), 300));
  for (const auto& [fact, choices] : entry.when) {
    if (std::ranges::count(fact_names, fact) == 0)
      problems.push_back(util::unknown_name("fact", fact, fact_names));
    for (const std::string& choice : choices) {
      if (fact == "backend" && !matches_any(choice, backends))
        problems.push_back(util::unknown_name("back end", choice, backends));
    }
  }
  return problems;
}

/// Counts, times and paths differ from run to run, so each becomes `*`. What is in backticks is an
/// expectation as its scenario wrote it, and after it comes only what was there instead.
std::string generalise(std::string_view symptom) {
  if (symptom.starts_with("expectation: ") && symptom.find("`: ") != std::string_view::npos)
    return fmt::format("{}`*", symptom.substr(0, symptom.find("`: ")));
  std::string pattern;
  while (!symptom.empty()) {
    const std::string_view word = symptom.substr(0, symptom.find(' '));
    symptom.remove_prefix(std::min(word.size() + 1, symptom.size()));
    const bool varies =
        !pattern.empty() && (word.find_first_of("0123456789/") != std::string_view::npos ||
                             util::printable(word) != word);
    pattern += fmt::format("{}{}", pattern.empty() ? "" : " ", varies ? "*" : word);
  }
  return pattern;
}

}  // namespace

KnownFailures KnownFailures::load(const config::Table& root, Tests kind) {
  KnownFailures known;
  for (const config::Table& table : root.tables("known"))
    known.entries.push_back(KnownEntry::parse(table));
  for (const config::Table& table : shipped_table().tables("known"))
    known.entries.emplace_back(KnownEntry::parse(table)).excuse.shipped = true;
  std::erase_if(known.entries, [&](const KnownEntry& entry) {
    return entry.names_pytest_tests() != (kind == Tests::pytest);
  });
  return known;
}

Ruling KnownFailures::ruling(const std::string& test, const Circumstances& circumstances,
                             Warnings warnings) const {
  std::vector<KnownEntry> applicable;
  std::ranges::copy_if(entries, std::back_inserter(applicable), [&](const KnownEntry& entry) {
    return entry.applies_to(test, circumstances);
  });
  return {std::move(applicable), warnings};
}

std::vector<model::Notice> KnownFailures::audit(std::span<const std::string> tests,
                                                const backend::Registry& registry) const {
  const Names test_names(tests.begin(), tests.end());
  Names backends;
  for (const backend::Profile& profile : registry.profiles()) backends.emplace_back(profile.name);

  std::vector<model::Notice> notices;
  for (const KnownEntry& entry : entries) {
    for (const std::string& problem : problems_of(entry, test_names, backends)) {
      // The user cannot mend a shipped entry.
      notices.push_back(
          {entry.excuse.shipped ? model::Severity::note : model::Severity::error,
           fmt::format("the {}known failure of {}: {}", entry.excuse.shipped ? "shipped " : "",
                       util::quote(entry.test), problem)});
    }
  }
  return notices;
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

}  // namespace tracevet::suite
