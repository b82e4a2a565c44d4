#include "integrate/change/overlay_route.hpp"

#include <algorithm>

#include "integrate/build_environment.hpp"
#include "integrate/change/baseline.hpp"
#include "integrate/inputs.hpp"
#include "integrate/overlay/library.hpp"
#include "integrate/overlay/overlay.hpp"
#include "integrate/source/host.hpp"
#include "suite/machine.hpp"
#include "suite/out_folder.hpp"
#include "suite/scenarios.hpp"
#include "util/error.hpp"
#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

/// Those that need no hardware, and whose vendor's code the library has.
std::vector<std::string> backends_in(const fs::path& library, const backend::Registry& registry) {
  const SharedLibrary kineto(library);
  std::vector<std::string> names;
  for (const backend::Profile& profile : registry.profiles()) {
    const util::Globs& symbols = profile.integration.kineto_symbols;
    if (profile.torch && !profile.torch->is_real_accelerator() &&
        (symbols.empty() || kineto.exports(symbols)))
      names.push_back(profile.name);
  }
  return names;
}

/// Why git cannot tell the change apart, if it cannot.
std::optional<std::string> lack_of_history(const Settings& settings) {
  const fs::path& root = settings.candidate;
  if (fs::is_empty(root))
    return util::quote(root.native()) +
           " is empty; a submodule needs `git submodule update --init`";
  if (is_in_git(root)) return std::nullopt;
  // git says itself why it refuses a checkout, such as one that another user owns.
  const fs::path& top = settings.is_in_place() ? settings.checkout : root;
  if (fs::exists(top / ".git")) Git(root).ask({"ls-files"});
  return "the candidate is in no git checkout, so its change cannot be told apart";
}

class OverlayRoute {
 public:
  OverlayRoute(const backend::Registry& registry, const check::Checker& checker,
               const Settings& settings, const Options& options)
      : registry_(registry), checker_(checker), settings_(settings), options_(options) {}

  std::variant<model::Integration, Obstacle> run() {
    suite::select_scenarios(suite::find_scenarios(options_.run.settings.scenario_folders),
                            settings_.scenarios);
    const suite::Demands demands(registry_, options_.run.backends, "", {});
    if (!options_.dry_run) {
      suite::OutFolder(options_.run.out).save(amended({.folder = options_.run.out}));
      steps_.remove_old_logs();
      // What its `prepare` wrote would pass for a part of the change.
      Host::undo_killed_run(settings_, options_.run.on_stage);
    }
    environment_.emplace(settings_, options_, options_.dry_run ? nullptr : &steps_);
    Choice choice = choose();
    if (auto* obstacle = std::get_if<Obstacle>(&choice)) {
      if (!change_.base.commit.empty()) obstacle->change = change_.describe();
      return std::move(*obstacle);
    }
    plan_ = std::get<OverlayPlan>(std::move(choice));
    tell_choice();
    model::Integration result = options_.dry_run ? list_steps() : test();
    hold_sources(settings_);
    return result;
  }

 private:
  Choice choose() {
    if (const auto problem = lack_of_history(settings_)) return Obstacle{*problem};
    change_ = Change::find(settings_, Base::find(settings_, options_.base));
    if (!change_.host_code.empty() && options_.route != Route::overlay) {
      return Obstacle{fmt::format("the change alters PyTorch's own {}, which an overlay leaves out",
                                  util::list_some(change_.host_code))};
    }
    const std::string& python = environment_->python();
    pytorch_ = locate_pytorch(python, supervisor_);
    if (const auto problem = pytorch_.unfit_for_overlay(python)) return Obstacle{*problem};
    if (is_within(settings_.work, settings_.candidate))
      throw util::Error("'work' is inside the candidate; move it out");
    tree_.emplace((options_.dry_run ? scratch_.path() : folder_) / "kineto", settings_.candidate);
    return choose_overlay(settings_, change_, *tree_, pytorch_.headers);
  }

  void tell_choice() {
    tell(model::Severity::note, "chose the overlay, as " + plan_.reason);
    tell(model::Severity::note, change_.describe());
    if (change_.base.is_guess) {
      tell(model::Severity::warning,
           "no history joins the checkout to the main branch or to --base, so that may not be "
           "where the change starts; a shallow clone needs `git fetch --unshallow`");
    }
    tell_untested(model::Severity::warning, change_.host_code, "it is outside Kineto");
    tell_untested(model::Severity::note, change_.other_host_files, "it is outside Kineto");
    tell_untested(model::Severity::note, plan_.left_out,
                  "tests, documents and CI files are not applied to another commit");
    tell_untested(model::Severity::warning, change_.stray_files, "git does not track it");
    if (!settings_.recipe.tests.empty())
      tell(model::Severity::warning, "the host's own tests are not run; they need --route source");
  }

  void tell_untested(model::Severity severity, const std::vector<std::string>& files,
                     std::string_view reason) {
    if (files.empty()) return;
    tell(severity, fmt::format("the change to {} is not tested, as {}",
                               util::printable(util::list_some(files)), reason));
  }

  model::Integration list_steps() const {
    model::Integration report = amended({.folder = options_.run.out});
    const auto plan = [&](const char* name, const std::string& command) {
      report.steps.push_back({name, model::StepStatus::planned, command});
    };
    if (has_baseline()) plan("baseline", "build and test without the change, or reuse that");
    for (const std::string& line : settings_.recipe.build_kineto) plan("build", line);
    plan("suite", settings_.describe_suite(options_.run.backends));
    return report;
  }

  bool has_baseline() const { return !plan_.before.empty() && plan_.before != plan_.after; }

  model::Integration test() {
    remove_old_library();
    std::optional<model::RunReport> stock = find_baseline();
    build("build", plan_.after);
    // The command may have built the candidate itself both times, which would hide any bug.
    if (stock && stock->facts.kineto->sha256 == util::sha256_of_file(library())) {
      forgo_comparison(model::Severity::warning, "the change makes no difference to the library");
      stock.reset();
      if (new_baseline_) new_baseline_->revoke();
    }
    const fs::path out = options_.run.out;
    model::RunReport candidate =
        run_suite("suite", stock ? out / "candidate" : out,
                  [this](auto report) { return amended(std::move(report)); });
    model::Integration result{.run = std::move(candidate), .steps = steps_.list()};
    if (stock) {
      model::Comparison comparison = model::compare(result.run, *stock);
      result.run = std::move(comparison.changes);
      result.run.folder = out;
      result.comparison = std::move(comparison.totals);
    }
    suite::OutFolder(out).save(result);
    return result;
  }

  std::optional<model::RunReport> find_baseline() {
    if (!has_baseline()) {
      return forgo_comparison(model::Severity::note,
                              plan_.before.empty() ? "the base's headers do not match PyTorch's"
                                                   : "there is no change to compare");
    }
    const Baseline baseline(
        folder_ / "baseline",
        digest_baseline(settings_, change_, plan_, pytorch_, options_.run, environment_->set_up()),
        options_.run.backends);
    if (auto kept = options_.rebuild ? std::nullopt : baseline.load()) {
      steps_.reuse("baseline", "nothing that it depends on has changed; --rebuild makes it again");
      return kept;
    }
    try {
      build("build-base", plan_.before);
      model::RunReport stock =
          run_suite("baseline", baseline.folder(), [](model::RunReport report) {
            // By the time that anyone reads these, the library has the change.
            for (model::Result& result : report.results) result.repeat.clear();
            return report;
          });
      new_baseline_.emplace(baseline).keep();
      return stock;
    } catch (const util::Error& error) {
      const std::string_view message = error.what();
      return forgo_comparison(model::Severity::warning,
                              fmt::format("Kineto cannot be tested without the change ({})",
                                          message.substr(0, message.find('\n'))));
    }
  }

  std::nullopt_t forgo_comparison(model::Severity severity, std::string_view reason) {
    tell(severity, fmt::format("{}, so each failure that is not known counts", reason));
    return std::nullopt;
  }

  fs::path library() const { return tree_->folder() / settings_.recipe.library; }

  /// Commands that now leave theirs elsewhere would have an earlier run's tested in its name.
  void remove_old_library() const {
    const fs::path folder = fs::weakly_canonical(library().parent_path());
    if (is_within(folder, fs::canonical(tree_->folder()))) util::remove_file(library());
  }

  void build(const char* step, const std::string& version) {
    tree_->check_out(version, options_.run.on_stage);
    for (const std::string& line : settings_.recipe.build_kineto)
      steps_.run(step, line, tree_->folder());
    if (fs::is_regular_file(library())) return;
    throw util::Error(
        "'build_kineto' left no {}; have it build the folder that it runs in, or correct 'library'",
        util::quote(library().native()));
  }

  model::RunReport run_suite(const char* step, const fs::path& out,
                             std::function<model::Results(model::RunReport)> amend) {
    suite::RunOptions run = options_.run;
    run.out = out;
    run.python = environment_->python();
    run.scenarios = settings_.scenarios;
    run.repeat.insert(run.repeat.begin() + 1, {"run", "--python", run.python});
    run.amend = std::move(amend);
    if (run.backends.empty()) run.backends = backends_in(library(), registry_);
    run.jobs = options_.jobs;
    model::RunReport report;
    steps_.perform(step, settings_.describe_suite(run.backends), [&] {
      report = run_overlaid(
          registry_, {library(), tree_->folder() / plan_.headers}, run,
          [&](const auto& overlaid) { return suite::run_suite(registry_, checker_, overlaid); });
    });
    return report;
  }

  model::Integration amended(model::RunReport report) const {
    if (std::optional<model::Candidate>& kineto = report.facts.kineto) {
      kineto->commit = Git(settings_.candidate).ask({"rev-parse", "HEAD"});
      kineto->base = change_.base.commit;
      kineto->applied_to = plan_.applied_to;
    }
    report.notices.insert(report.notices.begin(), notices_.begin(), notices_.end());
    return {.run = std::move(report), .steps = steps_.list()};
  }

  void tell(model::Severity severity, std::string message) {
    if (!options_.dry_run) options_.run.on_stage(message);
    notices_.push_back({severity, std::move(message)});
  }

  const backend::Registry& registry_;
  const check::Checker& checker_;
  const Settings& settings_;
  const Options& options_;
  fs::path folder_ = settings_.work / ("overlay-" + settings_.recipe.name());
  util::Supervisor supervisor_;
  util::TemporaryFolder scratch_;  ///< For a dry run.
  Steps steps_{supervisor_, fs::path(options_.run.out) / "steps", options_.observer};
  std::optional<BuildEnvironment> environment_;
  Change change_;
  Installation pytorch_;
  std::optional<WorkTree> tree_;
  OverlayPlan plan_;
  std::optional<Baseline> new_baseline_;  ///< If this run made it.
  std::vector<model::Notice> notices_;
};

}  // namespace

std::variant<model::Integration, Obstacle> test_by_overlay(const backend::Registry& registry,
                                                           const check::Checker& checker,
                                                           const Settings& settings,
                                                           const Options& options) {
  return OverlayRoute(registry, checker, settings, options).run();
}

}  // namespace tracevet::integrate
