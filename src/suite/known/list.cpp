#include "suite/known/list.hpp"

#include <algorithm>

#include "check/manual.hpp"
#include "util/embedded.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

constexpr std::string_view shipped_file = "known-failures.toml";

using Names = std::vector<std::string_view>;

struct Vocabulary {
  Names backends;
  Names faults;
};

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

std::optional<std::string> problem_of_code(const std::string& code) {
  const std::string rule = code.substr(0, code.find('/'));
  // These take their codes from exceptions and signals.
  if (matches_any(rule, {"fail", "crash", "timeout", "broken"})) return std::nullopt;
  std::vector<std::string> codes;
  for (const model::Topic& topic : check::describe_all()) {
    codes.push_back(topic.name);
    for (const model::TopicCode& each : topic.codes) codes.push_back(topic.name + '/' + each.name);
  }
  const Names names(codes.begin(), codes.end());
  if (matches_any(code, names)) return std::nullopt;
  return util::shorten(util::unknown_name("code", code, names), 300);
}

std::vector<std::string> problems_of(const KnownEntry& entry, const Names& tests,
                                     const Vocabulary& vocabulary) {
  std::vector<std::string> problems;
  if (entry.has_expired())
    problems.push_back(
        fmt::format("it expired on {}; remove it, or give it a new date", entry.excuse.expires));
  if (!tests.empty() && !matches_any(entry.test, tests))
    problems.push_back(util::shorten(util::unknown_name("test", entry.test, tests), 300));
  for (const std::string& id : entry.code) {
    if (auto problem = problem_of_code(id.substr(0, id.find(' ')))) problems.push_back(*problem);
  }
  for (const auto& [fact, choices] : entry.when) {
    if (std::ranges::count(fact_names, fact) == 0)
      problems.push_back(util::unknown_name("fact", fact, fact_names));
    for (const std::string& choice : choices) {
      if (fact == "backend" && !matches_any(choice, vocabulary.backends))
        problems.push_back(util::unknown_name("back end", choice, vocabulary.backends));
      if (fact != "fault") continue;
      for (const std::string& fault : util::split_commas(std::vector{choice})) {
        if (!matches_any(fault, vocabulary.faults))
          problems.push_back(util::unknown_name("fault", fault, vocabulary.faults));
      }
    }
  }
  return problems;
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

std::vector<KnownEntry> KnownFailures::applicable(const std::string& test,
                                                  const Circumstances& circumstances) const {
  std::vector<KnownEntry> found = entries;
  std::erase_if(found, [&](const auto& entry) { return !entry.applies_to(test, circumstances); });
  return found;
}

std::vector<model::Notice> KnownFailures::audit(std::span<const std::string> tests,
                                                const backend::Registry& registry) const {
  const Names test_names(tests.begin(), tests.end());
  Vocabulary vocabulary;
  for (const backend::Profile& profile : registry.profiles()) {
    vocabulary.backends.emplace_back(profile.name);
    for (const auto& fault : profile.faults) vocabulary.faults.emplace_back(fault.first);
  }

  std::vector<model::Notice> notices;
  for (const KnownEntry& entry : entries) {
    for (const std::string& problem : problems_of(entry, test_names, vocabulary)) {
      // The user cannot mend a shipped entry.
      notices.push_back(
          {entry.excuse.shipped ? model::Severity::note : model::Severity::error,
           fmt::format("the {}known failure of {}: {}", entry.excuse.shipped ? "shipped " : "",
                       util::quote(entry.test), problem)});
    }
  }
  return notices;
}

}  // namespace tracevet::suite
