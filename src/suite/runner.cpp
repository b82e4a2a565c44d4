#include "suite/runner.hpp"

#include <algorithm>

#include "suite/out_folder.hpp"
#include "suite/outcome.hpp"
#include "suite/plan.hpp"
#include "suite/test_queue.hpp"
#include "util/error.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

/// A fault that is inherited from the shell would be in no result and no repeat command.
Environment environment_of(const RunOptions& options) {
  Environment environment = options.environment;
  environment["TRACEVET_FAULT"] = options.fault;
  return environment;
}

/// Scenarios on a real device would disturb one another's times.
unsigned usual_jobs(const std::vector<Case>& cases) {
  constexpr unsigned most = 8;
  const bool shares_a_device = std::ranges::any_of(
      cases, [](const Case& what) { return what.profile->torch->is_real_accelerator(); });
  return shares_a_device ? 1 : std::min(util::available_cores(), most);
}

/// Keeps up to `jobs` attempts going.
class Schedule {
 public:
  Schedule(WorkerLauncher& launcher, Peers* peers, const check::Checker& checker,
           const OutFolder& out, const RunOptions& options, model::RunReport& report)
      : launcher_(launcher),
        peers_(peers),
        checker_(checker),
        out_(out),
        options_(options),
        report_(report) {}

  void run(std::vector<Case> cases, const util::Supervisor& supervisor) {
    cases_ = std::move(cases);
    // Each rank that torchrun started has one worker at a time.
    if (!options_.launch) jobs_ = options_.jobs > 0 ? options_.jobs : usual_jobs(cases_);
    for (const auto& what : cases_) {
      const std::string& name = what.scenario.name;
      queue_.add(*what.profile, name, name,
                 options_.known.applicable(
                     name, circumstances_of(report_.facts, what.profile->name, options_.fault)));
    }
    for (start_attempts(); !running_.empty() && !queue_.is_stopped(); start_attempts())
      supervisor.wait(collect() ? util::Clock::now() : next_poll());
    running_.clear();
    queue_.finish();
    out_.save(options_.amend(report_));
  }

 private:
  using Id = TestQueue::Id;

  void start_attempts() {
    for (Id id = 0; id < cases_.size() && running_.size() < jobs_; ++id) {
      if (queue_.is_due(id) && !running_.contains(id)) start(id);
    }
  }

  void start(Id id) {
    Case what = cases_[id];
    options_.on_activity(fmt::format("[{}/{}] {} on {}", id + 1, cases_.size(), what.scenario.name,
                                     what.profile->name));
    what.folder = folder_of(id);
    if (queue_.attempts_at(id) == 0) claims_[id] = OutFolder::claim(what.folder);
    util::make_folder(what.folder);
    if (std::optional<model::Outcome> ending = forgone(id)) {
      finish(id, {what.profile->name, what.scenario.name, std::move(*ending)});
    } else {
      running_.try_emplace(id, launcher_, peers_, std::move(what));
    }
  }

  /// What stands for an attempt that is not to be made.
  std::optional<model::Outcome> forgone(Id id) const {
    if (!cases_[id].obstacle.empty())
      return model::Outcome{.status = model::Status::unsupported, .reason = cases_[id].obstacle};
    if (auto skip = queue_.skip(id)) return skip;
    if (options_.fault.empty() ||
        std::ranges::count(report_.results, model::Status::timeout, &model::Result::status) == 0)
      return std::nullopt;
    return model::Outcome{.status = model::Status::skip,
                          .reason = "the fault has hung a scenario already"};
  }

  bool collect() {
    for (auto& [key, attempt] : running_) {
      const std::optional<Record> record = attempt.poll();
      if (!record) continue;
      const Id id = key;
      running_.erase(id);
      finish(id, *record);
      return true;
    }
    return false;
  }

  void finish(Id id, const Record& record) {
    record.save(folder_of(id));
    queue_.record(id, outcome_of(record, folder_of(id), checker_));
    if (!queue_.is_due(id)) claims_.erase(id);
    out_.save(options_.amend(report_));
  }

  std::filesystem::path folder_of(Id id) const {
    return folder_of_try(cases_[id].folder, queue_.attempts_at(id));
  }

  util::Clock::time_point next_poll() const {
    auto soonest = util::Clock::time_point::max();
    for (const auto& [id, attempt] : running_) soonest = std::min(soonest, attempt.next_poll());
    return soonest;
  }

  WorkerLauncher& launcher_;
  Peers* peers_;
  const check::Checker& checker_;
  const OutFolder& out_;
  const RunOptions& options_;
  model::RunReport& report_;
  unsigned jobs_ = 1;
  TestQueue queue_{options_, report_};
  std::vector<Case> cases_;  ///< By their ids in the queue.
  std::map<Id, OutFolder::Claim> claims_;
  std::map<Id, Attempt> running_;
};

/// Throws Error unless the probe finds what is demanded.
Probed require_machine(WorkerLauncher& launcher, const util::Supervisor& supervisor,
                       const Demands& demands, std::span<const Scenario> scenarios,
                       const RunOptions& options) {
  options.on_activity(probing(options.python));
  Probed probed = probe(launcher, supervisor, demands.to_probe(), scenarios,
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
  WorkerLauncher launcher(options.python, environment_of(options));
  if (options.fork) launcher.allow_forks(supervisor);
  const Probed probed = require_machine(launcher, supervisor, demands, scenarios, options);

  Plan plan = plan_run(registry, demands, scenarios, probed, options);
  options.on_probed(probed.facts, backends_of(plan.cases));
  const OutFolder out(options.out);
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
  out.save(options.amend(report));

  if (options.launch) options.on_activity("waiting for the other ranks");
  const auto peers =
      options.launch ? std::make_unique<Peers>(*options.launch, options.out, supervisor) : nullptr;
  Schedule(launcher, peers.get(), checker, out, options, report)
      .run(std::move(plan.cases), supervisor);
  return run_of(options.amend(report));
}

void lend_rank(const backend::Registry& registry, const RunOptions& options) {
  const Launch& launch = options.launch.value();
  const util::Supervisor supervisor;
  WorkerLauncher launcher(options.python, environment_of(options));
  if (options.fork) launcher.allow_forks(supervisor);
  // Rank 0 sees only its own machine.
  if (launch.local_rank == 0) {
    const Demands demands(registry, options.backends, options.fault, options.settings.hardware);
    require_machine(launcher, supervisor, demands, {}, options);
  }
  follow(launch, options.out, launcher, supervisor);
}

}  // namespace tracevet::suite
