#include "suite/plan.hpp"

#include <algorithm>

#include "suite/doctor.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

/// Whoever injects a hang should not wait minutes to see it caught.
std::chrono::seconds shortened(std::chrono::seconds limit) {
  constexpr std::chrono::seconds least{30};
  return std::min(limit, std::max(limit / 4, least));
}

ScenarioNeeds needs_of(const Scenario& scenario, const Probed& probed, const RunOptions& options) {
  ScenarioNeeds needs = probed.scenarios.at(scenario.name);
  if (!options.fault.empty()) needs.time_limit = shortened(needs.time_limit);
  needs.time_limit = options.time_limit.value_or(needs.time_limit);
  if (options.launch && needs.ranks > 1) needs.ranks = options.launch->world_size;
  return needs;
}

}  // namespace

Plan plan_run(const backend::Registry& registry, const Demands& demands,
              std::vector<Scenario> scenarios, const Probed& probed, const RunOptions& options) {
  if (options.launch && options.scenarios.empty())
    std::erase_if(scenarios,
                  [&](const Scenario& each) { return needs_of(each, probed, options).ranks == 1; });
  if (options.shard.index > scenarios.size()) {
    throw util::Error(
        "shard {} of {} would run nothing, as there is no more than {}; use fewer shards",
        options.shard.index, options.shard.count, util::count_of(scenarios.size(), "scenario"));
  }

  Plan plan;
  for (const model::BackendFacts& backend : probed.facts.backends) {
    if (!demands.wants(backend.name)) continue;
    const backend::Profile& profile = registry.named(backend.name);
    // Every machine should have the soft device, so each of its results says why this has none.
    const bool is_expected = profile.torch->simulated && profile.simulates.empty();
    if (!backend.available && !is_expected) {
      if (is_missed(backend, profile))
        plan.notices.push_back({model::Severity::note, fmt::format("{} was not tested: {}",
                                                                   backend.name, backend.reason)});
      continue;
    }
    for (std::size_t index = 0; index < scenarios.size(); ++index) {
      // By the scenario alone, so that machines with different devices agree.
      const auto shard = static_cast<unsigned>(index % options.shard.count) + 1;
      const Scenario& scenario = scenarios[index];
      plan.planned.push_back({backend.name, scenario.name, shard});
      if (shard != options.shard.index) continue;
      plan.cases.push_back({.profile = &profile,
                            .scenario = scenario,
                            .needs = needs_of(scenario, probed, options),
                            .obstacle = backend.reason});
    }
  }
  return plan;
}

}  // namespace tracevet::suite
