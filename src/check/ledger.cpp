#include "check/ledger.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace tracevet::check {
namespace {

/// The events that a finding comes down to, if they are few. A fault that many events share says
/// nothing of what else is wrong with them.
std::set<std::uint64_t> few_culprits(const Found& found) {
  constexpr std::size_t few = 3;
  std::set<std::uint64_t> events;
  std::set<std::uint64_t> others;
  for (const auto& [event, other] : found.violations) {
    if (events.size() <= few) events.insert(event);
    if (others.size() <= few) others.insert(other);
  }
  if (others.size() > few) others.clear();
  others.erase(Found::no_event);
  if (events.size() <= few) others.merge(events);
  return others;
}

/// The parameters that are names, and so tell findings of one code apart.
Parameters names_of(const model::Finding& finding) {
  Parameters names = finding.parameters;
  std::erase_if(names, [](const auto& entry) { return entry.second.index() == 0; });
  return names;
}

void join(model::Finding& all, const model::Finding& more, std::size_t most_examples) {
  all.count += more.count;
  for (auto& [name, value] : all.parameters) {
    if (auto* number = std::get_if<std::int64_t>(&value))
      *number =
          name == "total" ? *number + more.number(name) : std::max(*number, more.number(name));
  }
  for (const model::Example& example : more.examples) {
    if (all.examples.size() < most_examples) all.examples.push_back(example);
  }
}

}  // namespace

void Ledger::add(const Rule& rule, Found found, std::uint64_t checked) {
  const bool is_share_of_all = found.finding.parameters.contains("total") &&
                               found.finding.number("total") == static_cast<std::int64_t>(checked);
  found.finding.rule = rule.id;
  entries_.push_back({&rule, std::move(found), is_share_of_all});
}

void Ledger::drop_consequences() {
  std::map<std::uint64_t, int> blamed;  // The aspects, by event.
  std::vector<Entry> kept;
  for (Entry& entry : entries_) {
    const auto is_blamed = [&](std::uint64_t event) {
      const auto found = blamed.find(event);
      return found != blamed.end() && (found->second & entry.rule->aspects) != 0;
    };
    const auto& violations = entry.found.violations;
    if (!violations.empty() && std::ranges::all_of(violations, [&](const auto& pair) {
          return is_blamed(pair.first) || is_blamed(pair.second);
        }))
      continue;
    for (const std::uint64_t event : few_culprits(entry.found))
      blamed[event] |= entry.rule->aspects;
    kept.push_back(std::move(entry));
  }
  entries_ = std::move(kept);
}

std::vector<model::Finding> Ledger::close(std::span<const model::Coverage> coverage,
                                          std::size_t most_examples) {
  const auto code_of = [](const Entry& entry) {
    return std::ranges::find(entry.rule->codes, entry.found.finding.code, &Code::id);
  };
  std::ranges::stable_sort(entries_, {}, [&](const Entry& entry) {
    return std::tuple(entry.found.finding.severity, entry.rule,
                      code_of(entry) - entry.rule->codes.begin());
  });
  drop_consequences();

  std::vector<model::Finding> findings;
  std::map<std::tuple<std::string, Severity, Parameters>, std::size_t> indexes;
  for (const Entry& entry : entries_) {
    const model::Finding& own = entry.found.finding;
    if (entry.rule->check_job != nullptr) {
      findings.push_back(own);  // It names its rank.
      continue;
    }
    const auto [index, is_new] =
        indexes.try_emplace({own.qualified_code(), own.severity, names_of(own)}, findings.size());
    if (is_new) findings.push_back(own);

    model::Finding& all = findings[index->second];
    const std::string_view message = code_of(entry)->message;
    // What the checker added to the message stays.
    const std::string remark =
        all.message.substr(format_message(message, all.count, all.parameters).size());
    if (!is_new) join(all, own, most_examples);
    if (entry.is_share_of_all)
      all.parameters["total"] = static_cast<std::int64_t>(
          std::ranges::find(coverage, entry.rule->id, &model::Coverage::rule)->checked);
    all.message = format_message(message, all.count, all.parameters) + remark;
  }
  return findings;
}

void Ledger::add_culprits_to(Culprits& culprits) const {
  for (const Entry& entry : entries_) {
    const auto& [finding, violations] = entry.found;
    std::ranges::copy(violations, std::back_inserter(culprits[finding.id()]));
  }
}

}  // namespace tracevet::check
