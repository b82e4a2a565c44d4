#include "suite/runner.hpp"

#include <algorithm>

#include "suite/out_folder.hpp"
#include "suite/plan.hpp"
#include "suite/remarks.hpp"
#include "suite/trial.hpp"
#include "util/error.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

/// A fault that is inherited from the shell would be in no result and no repeat command.
Environment environment_of(const RunOptions& options) {
  Environment environment = options.environment;
  environment["TRACEVET_FAULT"] = options.fault;
  return environment;
}

/// Keeps up to `jobs` trials going. Results are in the order of the cases, whenever they come.
class Schedule {
 public:
  Schedule(const Trial::Means& means, const OutFolder& out, const RunOptions& options,
           std::vector<Case> cases, model::RunReport& report)
      : means_(means), out_(out), options_(options), cases_(std::move(cases)), report_(report) {}

  void run(const util::Supervisor& supervisor) {
    // Each rank that torchrun started has one worker at a time.
    const unsigned jobs = options_.launch ? 1 : options_.jobs;
    while (!report_.complete) {
      while (running_.size() < jobs && started_ < cases_.size()) start_next();
      supervisor.wait(collect() ? util::Clock::now() : next_poll());
    }
  }

 private:
  void start_next() {
    const Case& what = cases_[started_];
    const Circumstances circumstances =
        circumstances_of(report_.facts, what.profile->name, options_.fault);
    running_.try_emplace(
        started_++, means_, what,
        options_.known.ruling(what.scenario.name, circumstances, warnings_of(means_.checker)),
        why_skip());
    options_.on_activity(fmt::format("[{}/{}] {} on {}", started_, cases_.size(),
                                     what.scenario.name, what.profile->name));
  }

  std::string_view why_skip() const {
    const bool has_hung =
        std::ranges::count(report_.results, model::Status::timeout, &model::Result::status) > 0;
    return has_hung && !options_.fault.empty() ? "the fault has hung a scenario already" : "";
  }

  bool collect() {
    for (auto trial = running_.begin(); trial != running_.end(); ++trial) {
      std::optional<model::Result> result = trial->second.poll(report_.notices);
      if (!result) continue;
      // All earlier cases have their results, but for those that are still running.
      const auto place =
          static_cast<std::ptrdiff_t>(trial->first) - std::distance(running_.begin(), trial);
      running_.erase(trial);
      add(std::move(*result), place);
      return true;
    }
    return false;
  }

  void add(model::Result result, std::ptrdiff_t place) {
    std::vector<std::string> words = options_.repeat;
    words.insert(words.end(), {"--backend", result.backend, result.scenario});
    result.repeat = util::shell_join(words);
    const auto added = report_.results.insert(report_.results.begin() + place, std::move(result));
    report_.complete = report_.results.size() == cases_.size();
    if (report_.complete) add_remarks(report_, options_.idleness);
    out_.save(report_);
    options_.on_result(*added, report_.results.size(), cases_.size());
  }

  util::Clock::time_point next_poll() const {
    auto soonest = util::Clock::time_point::max();
    for (const auto& [index, trial] : running_) soonest = std::min(soonest, trial.next_poll());
    return soonest;
  }

  Trial::Means means_;
  const OutFolder& out_;
  const RunOptions& options_;
  std::vector<Case> cases_;
  model::RunReport& report_;
  std::size_t started_ = 0;
  std::map<std::size_t, Trial> running_;
};

/// Throws Error unless the probe finds what is demanded.
Probed require_machine(Workshop& workshop, const util::Supervisor& supervisor,
                       const Demands& demands, std::span<const Scenario> scenarios,
                       const RunOptions& options) {
  options.on_activity(probing(options.python));
  Probed probed = probe(workshop, supervisor, demands.to_probe(), scenarios,
                        demands.names_backends() ? Simulators::always : Simulators::as_last_resort,
                        options.time_limit);
  if (const auto obstacle = demands.obstacle(probed.facts)) throw util::Error("{}", *obstacle);
  return probed;
}

std::vector<std::string> backends_of(const std::vector<Case>& cases) {
  std::vector<std::string> names;
  for (const Case& what : cases) {
    if (std::ranges::count(names, what.profile->name) == 0) names.push_back(what.profile->name);
  }
  return names;
}

}  // namespace

model::RunReport run_suite(const backend::Registry& registry, const check::Checker& checker,
                           const RunOptions& options) {
  const std::vector<Scenario> all = find_scenarios(options.settings.scenario_folders);
  const std::vector<Scenario> scenarios = select_scenarios(all, options.scenarios);
  const Demands demands(registry, options.backends, options.fault, options.settings.hardware);

  const util::Supervisor supervisor;
  Workshop workshop(options.python, environment_of(options));
  if (options.fork) workshop.allow_forks(supervisor);
  const Probed probed = require_machine(workshop, supervisor, demands, scenarios, options);

  Plan plan = plan_run(registry, demands, scenarios, probed, options);
  options.on_probed(probed.facts, backends_of(plan.cases));
  const OutFolder out(options.out, options.amend);
  for (Case& what : plan.cases)
    what.folder = out.folder_for(what.profile->name, what.scenario.name);
  model::RunReport report{.facts = probed.facts,
                          .folder = options.out,
                          .fault = options.fault,
                          .shard = options.shard,
                          .planned = std::move(plan.planned),
                          .notices = std::move(plan.notices)};
  std::ranges::copy(options.known.audit(names_of(all), registry),
                    std::back_inserter(report.notices));
  out.save_profiles(options.settings.profiles);
  out.save(report);

  if (options.launch) options.on_activity("waiting for the other ranks");
  const auto peers =
      options.launch ? std::make_unique<Peers>(*options.launch, options.out, supervisor) : nullptr;
  // The failure that a fault causes is no surprise.
  const Trial::Means means{workshop, peers.get(), checker, options.fault.empty()};
  Schedule(means, out, options, std::move(plan.cases), report).run(supervisor);
  options.amend(report);
  return report;
}

void lend_rank(const backend::Registry& registry, const RunOptions& options) {
  const Launch& launch = options.launch.value();
  const util::Supervisor supervisor;
  Workshop workshop(options.python, environment_of(options));
  if (options.fork) workshop.allow_forks(supervisor);
  // Rank 0 sees only its own machine.
  if (launch.local_rank == 0) {
    const Demands demands(registry, options.backends, options.fault, options.settings.hardware);
    require_machine(workshop, supervisor, demands, {}, options);
  }
  follow(launch, options.out, workshop, supervisor);
}

}  // namespace tracevet::suite
