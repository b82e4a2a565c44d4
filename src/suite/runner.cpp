#include "suite/runner.hpp"

#include <algorithm>

#include "suite/attempt.hpp"
#include "suite/out_folder.hpp"
#include "suite/scenarios.hpp"
#include "suite/verdict.hpp"
#include "util/shell.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

using Profiles = std::vector<const backend::Profile*>;

Profiles candidates(const backend::Registry& registry, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!registry.named(name).torch) {
      throw util::Error(
          "the {} back end cannot be run, as its profile has no [torch] table; use `tracevet "
          "check` on its traces",
          name);
    }
  }
  Profiles profiles;
  for (const backend::Profile& profile : registry.profiles()) {
    if (profile.torch && (names.empty() || std::ranges::count(names, profile.name) > 0))
      profiles.push_back(&profile);
  }
  return profiles;
}

/// A fault narrows the choice to the back ends that have it.
std::vector<std::string> named_backends(const backend::Registry& registry,
                                        const RunOptions& options) {
  if (options.fault.empty()) return options.backends;
  std::vector<std::string> owners;
  std::vector<std::string_view> faults;
  for (const backend::Profile& profile : registry.profiles()) {
    if (profile.faults.contains(options.fault)) owners.push_back(profile.name);
    for (const auto& fault : profile.faults) faults.emplace_back(fault.first);
  }
  if (owners.empty()) throw util::Error("{}", util::unknown_name("fault", options.fault, faults));
  for (const std::string& name : options.backends) {
    if (!registry.named(name).faults.contains(options.fault)) {
      throw util::Error("the {} back end has no fault {}; use --backend {}", name,
                        util::quote(options.fault), owners.front());
    }
  }
  return options.backends.empty() ? owners : options.backends;
}

/// A back end that the user named must be there.
Profiles available(const backend::Registry& registry, const model::Facts& facts,
                   const std::vector<std::string>& named) {
  Profiles profiles;
  for (const model::BackendFacts& backend : facts.backends) {
    if (backend.available) {
      profiles.push_back(&registry.named(backend.name));
    } else if (!named.empty()) {
      throw util::Error("the {} back end is not available: {}", backend.name,
                        util::printable(backend.reason));
    }
  }
  if (profiles.empty())
    throw util::Error("no back end is available; name one with --backend to see why");
  return profiles;
}

std::vector<Case> plan(const Profiles& profiles, const std::vector<std::string>& scenarios,
                       const Probed& probed, const OutFolder& out, const RunOptions& options) {
  std::vector<Case> cases;
  for (const backend::Profile* profile : profiles) {
    for (const std::string& scenario : scenarios) {
      ScenarioNeeds needs = probed.scenarios.at(scenario);
      needs.time_limit = options.time_limit.value_or(needs.time_limit);
      cases.push_back({.profile = profile,
                       .scenario = scenario,
                       .needs = needs,
                       .environment = profile->torch.value_or(backend::TorchSettings()).environment,
                       .folder = out.folder_for(profile->name, scenario)});
    }
  }
  return cases;
}

Record carry_out(const Case& what, Workshop& workshop, const util::Supervisor& supervisor) {
  OutFolder::clear(what.folder);
  Attempt attempt(workshop, what);
  while (true) {
    if (auto record = attempt.poll()) return *record;
    supervisor.wait(attempt.deadline());
  }
}

std::string repeat_command(const Case& what, const RunOptions& options) {
  std::vector<std::string> words = options.repeat;
  words.insert(words.end(), {"--backend", what.profile->name, what.scenario});
  return util::shell_join(words);
}

}  // namespace

model::RunReport run_suite(const backend::Registry& registry, const check::Checker& checker,
                           const RunOptions& options) {
  const std::vector<std::string> scenarios = select_scenarios(options.scenarios);
  const std::vector<std::string> named = named_backends(registry, options);
  const Profiles wanted = candidates(registry, named);

  const util::Supervisor supervisor;
  Environment environment = options.environment;
  environment["TRACEVET_FAULT"] = options.fault;
  Workshop workshop(options.python, environment);
  options.on_activity("probing " + options.python);
  const Probed probed = probe(workshop, supervisor, wanted);
  const Profiles profiles = available(registry, probed.facts, named);
  const OutFolder out(options.out);
  const std::vector<Case> cases = plan(profiles, scenarios, probed, out, options);

  model::RunReport report{.facts = probed.facts, .folder = options.out, .fault = options.fault};
  for (const Case& what : cases) report.planned.push_back({what.profile->name, what.scenario});
  out.save(report);
  for (const Case& what : cases) {
    options.on_activity(fmt::format("[{}/{}] {} on {}", report.results.size() + 1, cases.size(),
                                    what.scenario, what.profile->name));
    const Record record = carry_out(what, workshop, supervisor);
    record.save(what.folder);
    model::Result& result = report.results.emplace_back(judge_record(record, what.folder, checker));
    result.repeat = repeat_command(what, options);
    report.complete = report.results.size() == cases.size();
    out.save(report);
    options.on_result(result, report.results.size(), cases.size());
  }
  return report;
}

}  // namespace tracevet::suite
