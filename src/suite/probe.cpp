#include "suite/probe.hpp"

#include <algorithm>

#include "model/results_json.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

using backend::Profile;

/// A first import from a cold network disk, or a back end that compiles itself, takes minutes.
constexpr std::chrono::seconds time_limit{600};

model::BackendFacts facts_of(const Json& backend) { return model::Json(backend); }

ScenarioNeeds needs_of(const Json& scenario) {
  const ScenarioNeeds usual;
  return {
      .ranks = scenario.value("ranks", usual.ranks),
      .time_limit = std::chrono::seconds(scenario.value("time_limit", usual.time_limit.count())),
      .fresh = scenario.value("fresh", usual.fresh)};
}

bool imports_module(const Profile& profile) { return profile.torch->adds_device(); }
bool may_fork(const Profile* profile) { return profile->torch->fork; }

/// A module may take over PyTorch's device and a driver may crash, so neither shares a process.
bool needs_own_process(const Profile& profile) {
  return imports_module(profile) || !may_fork(&profile);
}

Json first_request(std::span<const Profile* const> profiles, std::span<const Scenario> scenarios) {
  Json request{{"backends", Json::array()}};
  for (const Profile* profile : profiles) {
    if (!imports_module(*profile))
      request[needs_own_process(*profile) ? "builds" : "backends"].push_back(
          describe_backend(*profile));
  }
  for (const Scenario& scenario : scenarios)
    request["scenarios"].push_back({{"name", scenario.name}, {"file", scenario.file}});
  return request;
}

void probe_alone(WorkerLauncher& launcher, const util::Supervisor& supervisor,
                 const Profile& profile, model::BackendFacts& facts) {
  const Json reply =
      ask(launcher, supervisor, {{"backends", Json::array({describe_backend(profile)})}},
          profile.torch->environment, may_fork(&profile) ? Start::forked : Start::fresh);
  if (reply.contains("error") && profile.torch->uses_soft_device()) {
    facts.built = true;
    facts.reason = reply.at("error");
  } else if (reply.contains("error")) {
    facts.reason = fmt::format("its probe failed: {}; check its driver and its profile",
                               reply.value("error", ""));
  } else {
    facts = facts_of(reply.at("backends").at(0));
  }
}

/// " (the last line that a worker printed)", but for the stacks that Python adds to a crash.
std::string last_words_in(const std::filesystem::path& log) {
  const std::string whole = util::read_file(log);
  const std::string_view own =
      util::trim(std::string_view(whole).substr(0, whole.find("Fatal Python error")));
  if (own.empty()) return "";
  return fmt::format(" ({})", util::shorten(util::trim(util::lines_of(own).back()), 200));
}

}  // namespace

Json ask(WorkerLauncher& launcher, const util::Supervisor& supervisor, Json request,
         const Environment& environment, Start how) {
  request.emplace("action", "probe");
  const std::filesystem::path log = launcher.scratch_path();
  const auto worker = launcher.start(std::move(request), environment, log, how);
  const auto deadline = util::Clock::now() + time_limit;
  std::optional<util::Exit> exit;
  while (!(exit = worker->poll())) {
    if (!supervisor.wait(deadline))
      return {{"error", fmt::format("it did not answer in {} s", time_limit.count())}};
  }
  if (const auto reply = worker->reply()) return *reply;
  return {
      {"error", fmt::format("it {} without an answer{}", exit->describe(), last_words_in(log))}};
}

Probed probe(WorkerLauncher& launcher, const util::Supervisor& supervisor,
             std::span<const Profile* const> profiles, std::span<const Scenario> scenarios,
             Simulators simulators, std::optional<std::chrono::seconds> time_to_load) {
  Json request = first_request(profiles, scenarios);
  request["time_to_load"] =
      std::min(time_to_load.value_or(time_limit), ScenarioNeeds().time_limit).count();
  const Json reply = ask(launcher, supervisor, request, {},
                         std::ranges::any_of(profiles, may_fork) ? Start::forked : Start::fresh);
  if (reply.contains("error")) {
    throw util::Error(
        "cannot use the Python {}: {}; install torch there, or name another with --python",
        util::quote(launcher.python()), util::printable(reply.value("error", "")));
  }
  Probed probed{.facts = {.python = launcher.python(),
                          .python_version = reply.at("python"),
                          .torch_version = reply.at("torch"),
                          .torch_commit = reply.at("torch_commit"),
                          .triton_version = reply.at("triton")}};
  for (const Json& scenario : reply.at("scenarios"))
    probed.scenarios[scenario.at("name")] = needs_of(scenario);

  std::map<std::string, model::BackendFacts> found;
  for (const char* key : {"backends", "builds"}) {
    for (const Json& backend : reply.at(key)) found[backend.at("name")] = facts_of(backend);
  }
  std::vector<const Profile*> real_first(profiles.begin(), profiles.end());
  std::ranges::stable_partition(real_first,
                                [](const Profile* each) { return !each->torch->simulated; });
  bool has_hardware = false;
  for (const Profile* profile : real_first) {
    if (profile->torch->simulated && has_hardware && simulators == Simulators::as_last_resort)
      continue;
    model::BackendFacts& facts = found[profile->name];
    facts.name = profile->name;
    if (needs_own_process(*profile) && (facts.built || imports_module(*profile)))
      probe_alone(launcher, supervisor, *profile, facts);
    facts.simulated = profile->torch->simulated;
    has_hardware = has_hardware || (facts.available && profile->torch->is_real_accelerator());
    probed.facts.backends.push_back(facts);
  }
  return probed;
}

std::string probing(const std::string& python) {
  return fmt::format("probing {}; the first time may take a minute", python);
}

}  // namespace tracevet::suite
