#include "integrate/source/setup.hpp"

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/secrets.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

constexpr const char* dump_variable = "TRACEVET_ENVIRONMENT";

}  // namespace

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

}  // namespace tracevet::integrate
