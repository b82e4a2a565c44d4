#include "integrate/inputs.hpp"
#include "integrate/source/build_record.hpp"
#include "integrate/source/host.hpp"
#include "integrate/source/route.hpp"
#include "integrate/upstream/variables.hpp"
#include "util/shell.hpp"

namespace tracevet::integrate {
namespace {

std::string assignments(const Variables& variables) {
  std::vector<std::string> words;
  for (const auto& [name, value] : variables) words.push_back(fmt::format("{}={}", name, value));
  return util::shell_join(words);
}

}  // namespace

model::Integration plan_from_source(const Settings& settings, const Options& options,
                                    std::vector<model::Notice> notices) {
  const Recipe& recipe = settings.recipe;
  const Host host(settings);
  model::Integration report{.run = {.folder = options.run.out, .notices = std::move(notices)}};
  const auto plan = [&](const char* name, const std::string& command) {
    report.steps.push_back({name, model::StepStatus::planned, command});
  };
  const auto plan_all = [&](const char* name, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) plan(name, line);
  };

  if (Swap::is_in_place(host.place())) {
    plan("restore", "undo what a killed run left in " + host.folder().native());
  } else if (!host.is_clone()) {
    host.require_place_for_candidate();
  }
  if (!recipe.setup.empty()) {
    plan("setup", util::shell_join(std::vector<std::string>{"source", recipe.setup}));
  } else if (recipe.profile != nullptr) {
    require_no_contradiction(*recipe.profile);
  }
  if (!recipe.environment.empty()) plan("export", assignments(recipe.environment));
  if (host.is_clone()) {
    plan("fetch", fmt::format("{} of {} into {}",
                              options.part == Part::test ? "the built commit" : settings.ref,
                              settings.repository, host.folder().native()));
  }
  if (!settings.is_in_place()) plan("swap", settings.describe_swap());
  if (options.part != Part::test) {
    require_own_artifacts(options.artifacts);
    plan_all("prepare", recipe.prepare);
    plan_all("build", recipe.build);
    if (!options.rebuild && BuildRecord::load(host.place().notes))
      report.run.notices.push_back(
          {model::Severity::note, "the last build is reused if its inputs have not changed"});
  }
  if (options.part != Part::build) {
    plan_all("install", recipe.install);
    if (!settings.recipe.tests.empty()) plan("tests", settings.describe_tests());
    plan("suite", settings.describe_suite(recipe.backends()));
  }
  hold_sources(settings);
  return report;
}

}  // namespace tracevet::integrate
