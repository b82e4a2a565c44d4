#include "integrate/settings.hpp"

#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

fs::path without_last_slash(const fs::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

fs::path expand(const fs::path& base, const std::string& path) {
  return path.starts_with("~/") ? fs::path(variable("HOME")) / path.substr(2) : base / path;
}

fs::path resolve(const fs::path& base, const std::string& path) {
  return without_last_slash(fs::weakly_canonical(expand(base, path)));
}

fs::path folder(const config::Table& table, std::string_view key, const fs::path& base) {
  fs::path path = resolve(base, table.string(key).value_or("."));
  if (!fs::is_directory(path)) table.fail(key, util::quote(path.native()) + " is no folder");
  return path;
}

void parse_repository(const config::Table& table, const fs::path& base, Settings& settings) {
  settings.repository = table.string("repository").value_or("");
  // As for git itself, what has no colon is a folder.
  if (settings.repository.find(':') == std::string::npos)
    settings.repository = folder(table, "repository", base);
  settings.ref = table.string("ref").value_or("HEAD");
  if (settings.ref.empty() || settings.ref.starts_with('-') ||
      settings.ref.find(':') != std::string::npos)
    table.fail("ref", "'ref' must be a branch, a tag or a commit");
}

void parse_host(const config::Table& table, const fs::path& base, Settings& settings) {
  constexpr const char* either = "name the host with either 'repository' or 'checkout'";
  if (table.has("repository")) {
    if (table.has("checkout")) table.fail("checkout", either);
    parse_repository(table, base, settings);
  } else if (table.has("ref")) {
    table.fail("ref", "'ref' goes with 'repository'; a checkout is used as it is");
  } else if (table.has("checkout")) {
    settings.checkout = folder(table, "checkout", base);
  } else if (fs::is_directory(settings.candidate / settings.submodule)) {
    settings.checkout = settings.candidate;
  } else if (!settings.recipe.build.empty()) {
    table.fail("checkout", either);
  }
  if (settings.candidate == settings.checkout) settings.candidate /= settings.submodule;
  const fs::path& neighbour = settings.is_in_place() ? settings.checkout : settings.candidate;
  settings.work =
      resolve(base, table.string("work").value_or(neighbour.native() + ".tracevet-work"));
}

/// Empty unless it is a path within some folder, and not that folder itself.
fs::path inner_path(const std::string& text) {
  const fs::path path = without_last_slash(fs::path(text).lexically_normal());
  return path.empty() || path.is_absolute() || *path.begin() == ".." || path == "." ? "" : path;
}

fs::path parse_submodule(const config::Table& table) {
  fs::path path = inner_path(table.string("submodule").value_or("third_party/kineto"));
  if (path.empty())
    table.fail("submodule", "'submodule' must be a path within the host, as third_party/kineto is");
  return path;
}

std::vector<std::string> files(const config::Table& table, std::string_view key,
                               const fs::path& base) {
  std::vector<std::string> paths = table.texts(key);
  for (std::string& path : paths) {
    path = resolve(base, path);
    if (!fs::is_regular_file(path)) table.fail(key, util::quote(path) + " is no file");
  }
  return paths;
}

/// A key of the back end's own table replaces the one that all back ends share.
Recipe parse_recipe(const backend::Profile* profile, const config::Table& own,
                    const config::Table& shared, const fs::path& base) {
  own.allow_only({"setup", "python", "environment", "prepare", "build", "install", "build_kineto",
                  "library", "tests", "deselected"});
  const auto holder = [&](std::string_view key) -> const config::Table& {
    return own.has(key) ? own : shared;
  };
  Recipe recipe{.profile = profile,
                .python = holder("python").string("python").value_or(""),
                .prepare = holder("prepare").texts("prepare"),
                .build = holder("build").texts("build"),
                .install = holder("install").texts("install"),
                .build_kineto = holder("build_kineto").texts("build_kineto"),
                .library = inner_path(holder("library").string("library").value_or("")),
                .tests = holder("tests").texts("tests"),
                .deselected = files(holder("deselected"), "deselected", base)};
  if (recipe.build.empty() && recipe.build_kineto.empty()) {
    holder("build").fail("build",
                         "'build_kineto' or 'build' must list the commands that build "
                         "Kineto or the host; tracevet has none");
  }
  if (!recipe.build_kineto.empty() && recipe.library.empty()) {
    holder("library").fail(
        "library",
        "'library' must be the path within Kineto's folder of the shared library "
        "that 'build_kineto' leaves, such as build/libkineto.so");
  }
  if (profile != nullptr) recipe.environment = profile->integration.build_variables;
  // Neither is resolved: a script may be on another runner only, and a venv's python is a link.
  if (const auto setup = holder("setup").string("setup")) recipe.setup = expand(base, *setup);
  if (recipe.python.find('/') != std::string::npos) recipe.python = expand(base, recipe.python);
  for (const config::Table& variables : {shared.table("environment"), own.table("environment")}) {
    for (const std::string& name : variables.keys())
      recipe.environment[name] = variables.string(name).value_or("");
  }
  return recipe;
}

/// Every back end's table is read, so that a mistake in one shows on any runner.
Recipe choose_recipe(const config::Table& table, const fs::path& base,
                     const backend::Registry& registry, const std::vector<std::string>& wanted) {
  const config::Table backends = table.table("backends");
  const std::vector<std::string> names = backends.keys();
  for (const std::string& name : names) {
    const auto* profile = backends.located(name, [&] { return &registry.named(name); });
    parse_recipe(profile, backends.table(name), table, base);
  }
  const backend::Profile* profile = nullptr;
  for (const std::string& name : wanted.empty() && names.size() == 1 ? names : wanted) {
    // Any build has the back ends that need no vendor's code.
    if (profile == nullptr || profile->integration.kineto_symbols.empty())
      profile = &registry.named(name);
  }
  if (profile != nullptr) {
    const bool has_own = backends.has(profile->name) || profile->simulates.empty();
    return parse_recipe(profile, backends.table(has_own ? profile->name : profile->simulates),
                        table, base);
  }
  if (table.has("build_kineto")) return parse_recipe(nullptr, {}, table, base);
  throw util::Error("name the back end to build for with --backend{}",
                    names.empty() ? "" : ": " + util::join(names, ", "));
}

}  // namespace

std::string Recipe::vendor() const {
  if (profile == nullptr) return "";
  return profile->simulates.empty() ? profile->name : profile->simulates;
}

Settings Settings::parse(const config::Table& table, const fs::path& config_file,
                         const backend::Registry& registry,
                         const std::vector<std::string>& backends) {
  table.allow_only({"repository",   "ref",       "checkout", "work",           "submodule",
                    "candidate",    "inputs",    "tests",    "disabled_tests", "deselected",
                    "test_timeout", "scenarios", "backends", "setup",          "python",
                    "environment",  "prepare",   "build",    "install",        "build_kineto",
                    "library"});
  const fs::path base = fs::weakly_canonical(fs::absolute(config_file).parent_path());
  Settings settings{.config_file = base / config_file.filename(),
                    .submodule = parse_submodule(table),
                    .candidate = folder(table, "candidate", base),
                    .inputs = files(table, "inputs", base),
                    .scenarios = table.texts("scenarios"),
                    .recipe = choose_recipe(table, base, registry, backends)};
  parse_host(table, base, settings);
  // A prepare command may be what fetches it.
  if (const auto file = table.string("disabled_tests"))
    settings.disabled_tests = resolve(base, *file);
  if (const auto seconds = table.integer("test_timeout")) {
    if (*seconds < 1 || *seconds > 1'000'000)
      table.fail("test_timeout", "'test_timeout' must be from 1 to 1000000 seconds");
    settings.test_timeout = std::chrono::seconds(*seconds);
  }
  return settings;
}

std::string Settings::describe_swap() const {
  return fmt::format("{} -> {}", (host() / submodule).native(), candidate.native());
}

std::string Settings::describe_tests() const { return "pytest " + util::shell_join(recipe.tests); }

std::string Settings::describe_suite(const std::vector<std::string>& backends) const {
  return fmt::format(
      "{} on {}", scenarios.empty() ? "all scenarios" : util::join(scenarios, ", "),
      backends.empty() ? "the back ends that the build has" : util::join(backends, ", "));
}

}  // namespace tracevet::integrate
