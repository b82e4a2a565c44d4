#include "integrate/source/route.hpp"

#include <algorithm>

#include "integrate/inputs.hpp"
#include "integrate/source/builder.hpp"
#include "integrate/upstream/deselected.hpp"
#include "integrate/upstream/upstream.hpp"
#include "suite/machine.hpp"
#include "suite/out_folder.hpp"
#include "suite/scenarios.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

template <typename Item>
void prepend(const std::vector<Item>& first, std::vector<Item>& items) {
  items.insert(items.begin(), first.begin(), first.end());
}

class SourceRoute {
 public:
  SourceRoute(const backend::Registry& registry, const check::Checker& checker,
              const Settings& settings, const Options& options, std::vector<model::Notice> notices)
      : registry_(registry),
        checker_(checker),
        settings_(settings),
        options_(options),
        report_{.folder = options.run.out, .notices = std::move(notices)} {}

  model::Integration run() {
    host_.claim(options_.run.on_stage);
    save();
    try {
      refuse_early();
      steps_.remove_old_logs();
      build_and_test();
    } catch (const util::Error& error) {
      const std::string_view message = error.what();
      report_.notices.push_back(
          {model::Severity::error, std::string(message.substr(0, message.find('\n'))), true});
      save();
      throw;
    }
    hold_sources(settings_);
    report_.complete = true;
    save();
    return {report_, steps_.list()};
  }

 private:
  /// What would otherwise show only after the build.
  void refuse_early() const {
    if (!host_.is_clone()) host_.require_place_for_candidate();
    if (options_.part != Part::test) require_own_artifacts(options_.artifacts);
    if (options_.part == Part::build) return;
    suite::select_scenarios(suite::find_scenarios(options_.run.settings.scenario_folders),
                            settings_.scenarios);
    const suite::Demands demands(registry_, settings_.recipe.backends(), "", {});
    for (const std::string& file : settings_.recipe.deselected) read_deselected(file);
  }

  void build_and_test() {
    Builder builder(settings_, options_, host_, steps_, supervisor_);
    const BuildRecord build = options_.part == Part::test ? builder.resume() : builder.build();
    const auto commit = Git(settings_.candidate).try_ask({"rev-parse", "--verify", "HEAD"});
    report_.facts.kineto = {.route = "source",
                            .path = settings_.candidate,
                            .sha256 = build.candidate,
                            .commit = commit.value_or(""),
                            .host_commit = build.host_commit};
    if (options_.part == Part::build) return;
    builder.install();
    if (!settings_.recipe.tests.empty())
      steps_.perform("tests", settings_.describe_tests(), [&] { run_tests(builder.python()); });
    steps_.perform("suite", settings_.describe_suite(settings_.recipe.backends()),
                   [&] { run_suite(builder.python()); });
    if (!is_built_from_host(report_.facts)) {
      report_.notices.push_back(
          {model::Severity::warning,
           describe_stranger(report_.facts) + ", so nothing shows that the candidate is in it"});
    }
  }

  void run_tests(const std::string& python) {
    suite::RunOptions options = options_for("upstream", python);
    options.known = options_.known_tests;
    options.time_limit = settings_.test_timeout;
    report_ = run_upstream(registry_,
                           {.tests = settings_.recipe.tests,
                            .directory = host_.folder(),
                            .disabled_tests = settings_.disabled_tests,
                            .deselected = settings_.recipe.deselected,
                            .audit = options_.audit},
                           options);
  }

  void run_suite(const std::string& python) {
    suite::RunOptions options = options_for("run", python);
    options.scenarios = settings_.scenarios;
    report_ = suite::run_suite(registry_, checker_, options);
  }

  /// Whatever a part saves holds the earlier parts too, and is not yet the whole.
  suite::RunOptions options_for(const char* command, const std::string& python) {
    suite::RunOptions options = options_.run;
    options.backends = settings_.recipe.backends();
    options.jobs = std::max(options_.jobs, 1U);
    options.python = python;
    options.repeat.insert(options.repeat.begin() + 1, {command, "--python", python});
    options.on_probed = [this](const model::Facts& facts, const auto&) { require_built(facts); };
    options.amend = [this](model::RunReport report) {
      report.facts.kineto = report_.facts.kineto;
      report.complete = false;
      prepend(report_.results, report.results);
      prepend(report_.planned, report.planned);
      prepend(report_.notices, report.notices);
      return model::Integration{std::move(report), steps_.list()};
    };
    return options;
  }

  bool is_built_from_host(const model::Facts& facts) const {
    return facts.torch_commit == host_.commit();
  }

  std::string describe_stranger(const model::Facts& facts) const {
    return fmt::format("the PyTorch of {} was built from {}, and the host is at {}",
                       util::quote(facts.python), util::printable(abbreviate(facts.torch_commit)),
                       abbreviate(host_.commit()));
  }

  /// A build that went to another Python would leave the stock PyTorch to pass in its name.
  void require_built(const model::Facts& facts) const {
    if (is_built_from_host(facts) || !fs::exists(host_.folder() / "torch" / "__init__.py")) return;
    throw util::Error("{}; install the build there, or name its Python with 'python' or --python",
                      describe_stranger(facts));
  }

  void save() const {
    suite::OutFolder(options_.run.out).save(model::Integration{report_, steps_.list()});
  }

  const backend::Registry& registry_;
  const check::Checker& checker_;
  const Settings& settings_;
  const Options& options_;
  util::Supervisor supervisor_;
  Host host_{settings_};
  Steps steps_{supervisor_, fs::path(options_.run.out) / "steps", options_.observer};
  model::RunReport report_;
};

}  // namespace

model::Integration test_from_source(const backend::Registry& registry,
                                    const check::Checker& checker, const Settings& settings,
                                    const Options& options, std::vector<model::Notice> notices) {
  return SourceRoute(registry, checker, settings, options, std::move(notices)).run();
}

}  // namespace tracevet::integrate
