#include "suite/probe.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

/// A first import from a cold network disk, or a back end that compiles itself, takes minutes.
constexpr std::chrono::seconds time_limit{600};

/// The reply, which has "error" if the probe failed.
Json ask(Workshop& workshop, const util::Supervisor& supervisor, const Json& backends) {
  const auto worker =
      workshop.start({{"action", "probe"}, {"backends", backends}}, {}, workshop.scratch_path());
  const auto deadline = util::Clock::now() + time_limit;
  std::optional<util::Exit> exit;
  while (!(exit = worker->process().poll())) {
    if (!supervisor.wait(deadline))
      return {{"error", fmt::format("it did not answer in {} s", time_limit.count())}};
  }
  if (const auto reply = worker->reply()) return *reply;
  const std::string log = worker->log_tail();
  const std::string last_words =
      log.empty() ? "" : fmt::format(" ({})", util::lines_of(log).back());
  return {{"error", fmt::format("it {} without an answer{}", exit->describe(), last_words)}};
}

model::BackendFacts facts_of(const Json& backend) {
  return {.name = backend.at("name"),
          .available = backend.at("available"),
          .reason = backend.at("reason"),
          .devices = backend.at("devices"),
          .device_name = backend.at("device_name")};
}

/// Such a back end may take over PyTorch's device, so it gets a process of its own.
bool imports_module(const backend::Profile& profile) {
  return profile.torch && profile.torch->values.contains("module");
}

}  // namespace

Probed probe(Workshop& workshop, const util::Supervisor& supervisor,
             std::span<const backend::Profile* const> profiles) {
  Json built_in = Json::array();
  for (const backend::Profile* profile : profiles) {
    if (!imports_module(*profile)) built_in.push_back(describe_backend(*profile));
  }
  const Json reply = ask(workshop, supervisor, built_in);
  if (reply.contains("error")) {
    throw util::Error(
        "cannot use the Python {}: {}; install torch there, or name another with --python",
        util::quote(workshop.python()), util::printable(reply.at("error").get<std::string>()));
  }

  Probed probed{.facts = {.python = workshop.python(),
                          .python_version = reply.at("python"),
                          .torch_version = reply.at("torch")}};
  for (const Json& backend : reply.at("backends"))
    probed.facts.backends.push_back(facts_of(backend));
  for (const Json& scenario : reply.at("scenarios")) {
    probed.scenarios[scenario.at("name")] = {
        .ranks = scenario.at("ranks"),
        .time_limit = std::chrono::seconds(scenario.at("time_limit").get<int>())};
  }
  for (const backend::Profile* profile : profiles) {
    if (!imports_module(*profile)) continue;
    const Json own = ask(workshop, supervisor, Json::array({describe_backend(*profile)}));
    probed.facts.backends.push_back(
        own.contains("error") ? model::BackendFacts{.name = profile->name,
                                                    .reason = "its probe failed: " +
                                                              own.at("error").get<std::string>()}
                              : facts_of(own.at("backends").at(0)));
  }
  return probed;
}

}  // namespace tracevet::suite
