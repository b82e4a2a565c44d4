#include "integrate/build_environment.hpp"

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/secrets.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

constexpr const char* dump_variable = "TRACEVET_ENVIRONMENT";

/// Makes the environment that the script leaves this process's own, and returns what it changed.
Variables source_script(const fs::path& script, const fs::path& folder, Steps& steps) {
  if (!fs::is_regular_file(script))
    throw util::Error("the set-up script {} is no file; correct 'setup'",
                      util::quote(script.native()));
  const Variables before = current_environment();
  const util::TemporaryFolder scratch;
  const fs::path dump = scratch.path() / "environment";
  ScopedEnvironment::add({{dump_variable, dump}});
  // Vendors' scripts are not written for `set -e`.
  const std::string name = util::shell_join(std::vector{script.native()});
  const auto hide_its_secrets = [&] {
    if (!fs::exists(dump)) return;
    for (const auto& [key, value] : parse_environment(util::read_own_file(dump)))
      util::note_variable(key, value);
    steps.mask_last_log();
  };
  try {
    steps.run("setup",
              fmt::format(R"(set +e +o pipefail; . {}; set -- $?; /usr/bin/env -0 >"${}"; exit $1)",
                          name, dump_variable),
              folder);
  } catch (const util::Error&) {
    hide_its_secrets();
    throw;
  }
  hide_its_secrets();
  if (!fs::exists(dump))
    throw util::Error(
        "the set-up script {} left no environment; it is sourced, so it must `return`, not `exit`",
        util::quote(script.native()));

  Variables after = parse_environment(util::read_file(dump));
  // These describe the shell that is gone.
  for (const char* own : {"_", "SHLVL", "PWD", "OLDPWD", dump_variable}) {
    after.erase(own);
    if (before.contains(own)) after[own] = before.at(own);
  }
  ScopedEnvironment::replace(after);
  std::erase_if(after, [&](const auto& entry) {
    return before.contains(entry.first) && before.at(entry.first) == entry.second;
  });
  return after;
}

std::string choose_python(const Recipe& recipe, const Options& options,
                          const fs::path& first_before_set_up) {
  if (!options.python.empty()) {
    const bool is_path = options.python.find('/') != std::string::npos;
    return is_path ? fs::absolute(options.python).native() : options.python;
  }
  if (!recipe.python.empty()) return recipe.python;
  // A script that activates an environment puts its Python first.
  const fs::path first = find_program("python3");
  return first != first_before_set_up && !first.empty() ? first.native() : options.run.python;
}

}  // namespace

BuildEnvironment::BuildEnvironment(const Settings& settings, const Options& options, Steps* steps) {
  const Recipe& recipe = settings.recipe;
  const fs::path config_folder = settings.config_file.parent_path();
  const fs::path first_python = find_program("python3");
  Variables variables = current_environment();
  // A git hook sets these, which would point every command at the hook's repository.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) variables.erase(name);
  ScopedEnvironment::replace(variables);
  ScopedEnvironment::add({{"GIT_TERMINAL_PROMPT", "0"}});  // It would wait unseen, in a log.
  ScopedEnvironment::add({{"TRACEVET_BACKEND", recipe.vendor()},
                          {"TRACEVET_HOST", fs::weakly_canonical(settings.host())},
                          {"TRACEVET_CANDIDATE", settings.candidate},
                          {"TRACEVET_ARTIFACTS", fs::absolute(options.artifacts)},
                          {"TRACEVET_CONFIG_DIR", config_folder}});
  if (!recipe.setup.empty() && steps != nullptr)
    set_up_ = source_script(recipe.setup, config_folder, *steps);
  ScopedEnvironment::add(recipe.environment);
  python_ = choose_python(recipe, options, first_python);
  ScopedEnvironment::add({{"TRACEVET_PYTHON", python_}});
}

}  // namespace tracevet::integrate
