#include "integrate/upstream/upstream.hpp"

#include <algorithm>

#include "integrate/upstream/file_run.hpp"
#include "integrate/upstream/variables.hpp"
#include "suite/doctor.hpp"
#include "suite/out_folder.hpp"
#include "suite/probe.hpp"
#include "util/error.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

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

/// The tests on one back end.
class BackendRun {
 public:
  BackendRun(Sessions::Setting setting, Excuses excuses, const UpstreamOptions& upstream,
             const suite::RunOptions& options, model::RunReport& report)
      : sessions_(std::move(setting)),
        excuses_(std::move(excuses)),
        upstream_(upstream),
        options_(options),
        report_(report) {}

  void run(const suite::OutFolder& out) {
    options_.on_activity("collecting tests");
    const Collection collection = collect(sessions_, upstream_.tests);
    const std::vector<std::vector<Test>> files = plan(collection.tests);
    if (options_.shard.index == 1) {
      total_ += collection.uncollected.size();
      for (const auto& [file, result] : collection.uncollected) add_uncollected(file, result);
    }

    const FileRun::Means means{
        .sessions = sessions_,
        .excuses = excuses_,
        .root = collection.root,
        .on_start = [&](const Test& test) { options_.on_activity(test.id); },
        .on_end = [&](const Test& test, auto tries) { add(test, std::move(tries)); }};
    for (const std::vector<Test>& tests : files) {
      out.save(report_);
      FileRun(means, tests).run();
    }
    if (upstream_.audit) {
      std::ranges::copy(excuses_.audit(collection, upstream_.tests, report_.results),
                        std::back_inserter(report_.notices));
    }
  }

 private:
  const std::string& backend() const { return sessions_.setting().profile.name; }

  /// This shard's tests, by file.
  std::vector<std::vector<Test>> plan(const std::vector<Test>& tests) {
    if (options_.shard.index > tests.size())
      throw util::Error("shard {} would run none of the {}; use fewer shards", options_.shard.index,
                        util::count_of(tests.size(), "test"));
    std::vector<std::vector<Test>> files;
    for (std::size_t index = 0; index < tests.size(); ++index) {
      const Test& test = tests[index];
      util::hold_as_input(test.file);
      const auto shard = static_cast<unsigned>(index % options_.shard.count) + 1;
      report_.planned.push_back({backend(), test.id, shard});
      if (shard != options_.shard.index) continue;
      const auto file = std::ranges::find_if(
          files, [&](const std::vector<Test>& each) { return each.front().file == test.file; });
      (file == files.end() ? files.emplace_back() : *file).push_back(test);
      ++total_;
    }
    return files;
  }

  void add_uncollected(const Test& file, const model::Result& result) {
    const auto excuse = excuses_.ruling(file).skip();
    add(file,
        {excuse ? model::Result{.status = model::Status::skip, .reason = excuse->reason} : result});
  }

  void add(const Test& test, std::vector<model::Result> tries) {
    const std::string path = fs::proximate(test.file);
    std::vector<std::string> repeat = options_.repeat;
    repeat.insert(repeat.end(), {"--backend", backend(),
                                 test.selector.empty() ? path : path + "::" + test.selector});
    for (model::Result& result : tries) {
      result.backend = backend();
      result.scenario = test.id;
      result.folder = sessions_.setting().logs;
      result.repeat = util::shell_join(repeat);
    }
    report_.results.push_back(excuses_.ruling(test).settle(tries, report_.notices));
    total_ = std::max(total_, ++done_);
    options_.on_result(report_.results.back(), done_, total_);
  }

  Sessions sessions_;
  Excuses excuses_;
  const UpstreamOptions& upstream_;
  const suite::RunOptions& options_;
  model::RunReport& report_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
};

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
  suite::Workshop workshop(options.python, options.environment);
  options.on_activity("probing " + options.python);
  model::RunReport report{
      .facts = suite::probe(workshop, supervisor, to_probe(registry, demands)).facts,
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

  const suite::OutFolder out(options.out, options.amend);
  out.save(report);
  for (const std::string& name : backends) {
    const backend::Profile& profile = registry.named(name);
    Sessions::Setting setting{workshop,
                              supervisor,
                              profile,
                              variables,
                              upstream.directory,
                              out.folder_for(name, "upstream-tests"),
                              options.time_limit.value_or(usual_time_limit)};
    setting.environment.insert(profile.torch->environment.begin(),
                               profile.torch->environment.end());
    const auto claim = suite::OutFolder::claim(setting.logs);
    Excuses excuses(known, disabled, suite::circumstances_of(report.facts, name),
                    platforms_of(registry, report.facts),
                    upstream.audit ? Skips::audit : Skips::honour);
    BackendRun(std::move(setting), std::move(excuses), upstream, options, report).run(out);
  }
  report.complete = true;
  suite::add_remarks(report, options.idleness);
  out.save(report);
  options.amend(report);
  return report;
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
