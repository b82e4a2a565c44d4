#include "integrate/upstream/upstream.hpp"

#include <algorithm>

#include "integrate/upstream/backend_run.hpp"
#include "integrate/upstream/deselected.hpp"
#include "integrate/upstream/variables.hpp"
#include "suite/doctor.hpp"
#include "suite/out_folder.hpp"
#include "suite/probe.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace {

constexpr std::chrono::seconds usual_time_limit{300};
constexpr const char* disabled_tests_variable = "DISABLED_TESTS_FILE";

/// With those under test, every back end that the tests must be told of if PyTorch has it.
suite::Profiles to_probe(const backend::Registry& registry, const suite::Demands& demands) {
  suite::Profiles profiles = demands.to_probe();
  if (!demands.names_backends())
    std::erase_if(profiles, [](const auto* profile) { return profile->torch->simulated; });
  for (const backend::Profile& profile : registry.profiles()) {
    const bool matters =
        !profile.integration.test_variables.empty() || !profile.integration.platform.empty();
    if (matters && profile.torch && std::ranges::count(profiles, &profile) == 0)
      profiles.push_back(&profile);
  }
  return profiles;
}

/// A test picks its own devices, so to run it for each back end would only repeat it.
std::vector<std::string> backends_to_test(const backend::Registry& registry,
                                          const suite::Demands& demands, model::RunReport& report) {
  std::vector<std::string> names;
  for (const model::BackendFacts& backend : report.facts.backends) {
    if (!demands.wants(backend.name)) continue;
    if (backend.available) names.push_back(backend.name);
    if (suite::is_missed(backend, registry.named(backend.name)))
      report.notices.push_back({model::Severity::note, fmt::format("{} was not tested: {}",
                                                                   backend.name, backend.reason)});
  }
  if (demands.names_backends()) return names;
  const auto device = std::ranges::find_if(names, [&](const std::string& name) {
    return registry.named(name).torch->is_real_accelerator();
  });
  return {device == names.end() ? names.front() : *device};
}

std::vector<suite::KnownEntry> with_deselected(std::vector<suite::KnownEntry> entries,
                                               const std::vector<std::string>& files) {
  for (const std::string& file : files)
    std::ranges::move(read_deselected(file), std::back_inserter(entries));
  return entries;
}

std::vector<DisabledTest> disabled_tests(const UpstreamOptions& upstream) {
  const std::string file =
      upstream.disabled_tests.empty() ? variable(disabled_tests_variable) : upstream.disabled_tests;
  return file.empty() ? std::vector<DisabledTest>() : read_disabled_tests(file);
}

}  // namespace

model::RunReport run_upstream(const backend::Registry& registry, const UpstreamOptions& upstream,
                              const suite::RunOptions& options) {
  const std::vector<suite::KnownEntry> known =
      with_deselected(options.known.entries, upstream.deselected);
  const std::vector<DisabledTest> disabled = disabled_tests(upstream);
  const suite::Demands demands(registry, options.backends, "", options.settings.hardware);
  require_files(upstream.tests, upstream.directory);

  const util::Supervisor supervisor;
  suite::WorkerLauncher launcher(options.python, options.environment);
  options.on_activity("probing " + options.python);
  model::RunReport report{
      .facts = suite::probe(launcher, supervisor, to_probe(registry, demands)).facts,
      .folder = options.out,
      .shard = options.shard,
      .notices = options.known.audit({}, registry)};
  if (const auto obstacle = demands.obstacle(report.facts)) throw util::Error("{}", *obstacle);
  const std::vector<std::string> backends = backends_to_test(registry, demands, report);
  options.on_probed(report.facts, backends);
  Variables variables = test_variables(registry, report.facts);
  // Or PyTorch would skip those tests itself, where no audit could run them.
  variables[disabled_tests_variable] = "";
  variables["TRACEVET_FAULT"] = "";

  const suite::OutFolder out(options.out);
  out.save(options.amend(report));
  suite::TestQueue queue(options, report);
  for (const std::string& name : backends) {
    const backend::Profile& profile = registry.named(name);
    PytestLauncher::Options pytest{launcher,
                                   supervisor,
                                   profile,
                                   variables,
                                   upstream.directory,
                                   out.folder_for(name, "upstream-tests"),
                                   options.time_limit.value_or(usual_time_limit)};
    pytest.environment.insert(profile.torch->environment.begin(), profile.torch->environment.end());
    const auto claim = suite::OutFolder::claim(pytest.logs);
    Excuses excuses(known, disabled, suite::circumstances_of(report.facts, name),
                    platforms_of(registry, report.facts),
                    upstream.audit ? Skips::audit : Skips::honour);
    BackendRun(std::move(pytest), std::move(excuses), queue, options, report).run(upstream, out);
  }
  queue.finish();
  out.save(options.amend(report));
  return run_of(options.amend(report));
}

std::string import_deselected(const std::vector<std::string>& files,
                              const std::vector<std::string>& backends) {
  constexpr int days = 90;
  std::vector<std::string> tables;
  for (suite::KnownEntry& entry : with_deselected({}, files)) {
    if (!backends.empty()) entry.when.push_back({"backend", backends});
    entry.excuse.expires = suite::date_from_today(days);
    tables.push_back(entry.to_toml());
  }
  return util::join(tables, "\n");
}

}  // namespace tracevet::integrate
