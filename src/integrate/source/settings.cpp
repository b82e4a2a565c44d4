#include "integrate/source/settings.hpp"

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

void parse_host(const config::Table& table, const fs::path& base, SourceSettings& settings) {
  if (table.has("repository") == table.has("checkout"))
    table.fail("checkout", "name the host with either 'repository' or 'checkout'");
  if (table.has("checkout")) {
    for (const char* key : {"ref", "work"}) {
      if (table.has(key))
        table.fail(key,
                   fmt::format("'{}' goes with 'repository'; a checkout is used as it is", key));
    }
    settings.checkout = folder(table, "checkout", base);
    return;
  }
  settings.repository = table.string("repository").value_or("");
  // As for git itself, what has no colon is a folder.
  if (settings.repository.find(':') == std::string::npos)
    settings.repository = folder(table, "repository", base);
  settings.ref = table.string("ref").value_or("HEAD");
  if (settings.ref.empty() || settings.ref.starts_with('-') ||
      settings.ref.find(':') != std::string::npos)
    table.fail("ref", "'ref' must be a branch, a tag or a commit");
  settings.work =
      resolve(base, table.string("work").value_or(settings.candidate.native() + ".tracevet-work"));
}

fs::path parse_submodule(const config::Table& table) {
  fs::path path =
      without_last_slash(fs::path(table.string("submodule").value_or("")).lexically_normal());
  if (path.empty() || path.is_absolute() || *path.begin() == ".." || path == ".")
    table.fail("submodule", "'submodule' must be a path within the host, as third_party/kineto is");
  return path;
}

/// A key of the back end's own table replaces the one that all back ends share.
Recipe parse_recipe(const backend::Profile& profile, const config::Table& own,
                    const config::Table& shared, const fs::path& base) {
  own.allow_only({"setup", "python", "environment", "prepare", "build", "install"});
  const auto holder = [&](std::string_view key) -> const config::Table& {
    return own.has(key) ? own : shared;
  };
  Recipe recipe{.profile = &profile,
                .python = holder("python").string("python").value_or(""),
                .environment = profile.integration.build_variables,
                .prepare = holder("prepare").texts("prepare"),
                .build = holder("build").texts("build"),
                .install = holder("install").texts("install")};
  if (recipe.build.empty()) {
    holder("build").fail(
        "build",
        fmt::format("'build' must list the commands that build the host for {}; tracevet has none",
                    profile.name));
  }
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
                     const backend::Registry& registry, std::string backend) {
  const config::Table backends = table.table("backends");
  const std::vector<std::string> names = backends.keys();
  for (const std::string& name : names) {
    const auto* profile = backends.located(name, [&] { return &registry.named(name); });
    parse_recipe(*profile, backends.table(name), table, base);
  }
  if (backend.empty() && names.size() == 1) backend = names.front();
  if (backend.empty()) {
    throw util::Error("name the back end to build for with --backend{}",
                      names.empty() ? "" : ": " + util::join(names, ", "));
  }
  return parse_recipe(registry.named(backend), backends.table(backend), table, base);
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

}  // namespace

SourceSettings SourceSettings::parse(const config::Table& table, const fs::path& config_file,
                                     const backend::Registry& registry,
                                     const std::string& backend) {
  table.allow_only({"repository", "ref", "checkout", "work", "submodule", "candidate", "inputs",
                    "tests", "disabled_tests", "deselected", "test_timeout", "scenarios",
                    "backends", "setup", "python", "environment", "prepare", "build", "install"});
  const fs::path base = fs::weakly_canonical(fs::absolute(config_file).parent_path());
  SourceSettings settings{.config_file = base / config_file.filename(),
                          .submodule = parse_submodule(table),
                          .candidate = folder(table, "candidate", base),
                          .inputs = files(table, "inputs", base),
                          .tests = table.texts("tests"),
                          .deselected = files(table, "deselected", base),
                          .scenarios = table.texts("scenarios"),
                          .recipe = choose_recipe(table, base, registry, backend)};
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

std::string SourceSettings::describe_swap() const {
  return fmt::format("{} -> {}", (host() / submodule).native(), candidate.native());
}

std::string SourceSettings::describe_tests() const { return "pytest " + util::shell_join(tests); }

std::string SourceSettings::describe_suite() const {
  return fmt::format("{} on {}", scenarios.empty() ? "all scenarios" : util::join(scenarios, ", "),
                     recipe.profile->name);
}

}  // namespace tracevet::integrate
