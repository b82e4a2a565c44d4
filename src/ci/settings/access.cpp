#include "ci/settings/access.hpp"

#include <algorithm>
#include <span>

#include "ci/settings/values.hpp"
#include "util/suggest.hpp"

namespace tracevet::ci {
namespace {

constexpr auto scopes = std::to_array<std::string_view>(
    {"actions", "artifact-metadata", "attestations", "checks", "contents", "deployments",
     "discussions", "id-token", "issues", "models", "packages", "pages", "pull-requests",
     "repository-projects", "security-events", "statuses"});

std::vector<std::string> read_secrets(const config::Table& table) {
  std::vector<std::string> names = read_list(table, "secrets");
  for (std::size_t item = 0; item < names.size(); ++item) {
    if (!is_identifier(names[item]))
      table.fail("secrets", item, "name the secret, in letters, digits and _, as in \"HF_TOKEN\"");
    const auto is_same = [&](const std::string& other) { return is_same_name(names[item], other); };
    if (std::ranges::any_of(std::span(names).first(item), is_same))
      table.fail("secrets", item, "this is listed twice; remove one");
  }
  return names;
}

std::string read_level(const config::Table& permissions, const std::string& scope) {
  std::vector<std::string_view> levels{"read", "write", "none"};
  if (scope == "id-token") std::erase(levels, "read");
  if (scope == "models") std::erase(levels, "write");
  std::string level = permissions.string(scope).value_or("");
  if (std::ranges::count(levels, level) == 0)
    permissions.fail(scope, util::unknown_name("level", level, levels));
  return level;
}

std::string needed_secret(const Access& access) {
  const auto found = std::ranges::find_if_not(access.secrets, is_job_token);
  return found == access.secrets.end() ? "" : "needs the secret " + *found;
}

/// What a reusable workflow asks for on its own account, it does without for a fork.
std::string withheld_from_forks(const Access& access, const Permissions& asked) {
  for (const auto& [scope, level] : access.permissions) {
    const auto same = asked.find(scope);
    if (level != "write" || (same != asked.end() && same->second == level)) continue;
    return scope == "id-token" ? "needs an OIDC token" : fmt::format("needs to write {}", scope);
  }
  return needed_secret(access);
}

/// GitHub rejects a whole workflow in which a job grants less than what it calls asks for.
void grant(Access& access, const Permissions& asked, const JobTable& table) {
  for (const auto& [scope, level] : asked) {
    if (access.permissions.try_emplace(scope, level).first->second != "none") continue;
    const auto [shared, own] = table.layers("permissions");
    (own.has(scope) ? own : shared)
        .fail(scope, fmt::format("the workflow in 'uses' asks to {} this, and GitHub rejects a "
                                 "caller that grants less; remove the line",
                                 level));
  }
}

std::string barrier(const JobTable& table, std::string_view key, std::string by_default) {
  const auto is_allowed = table.with(key).boolean(key);
  if (!is_allowed) return by_default;
  return *is_allowed ? "" : fmt::format("has {} = false", key);
}

}  // namespace

Access Access::parse(const JobTable& table, const std::optional<Call>& call) {
  Access access{.secrets = read_secrets(table.with("secrets"))};
  for (const config::Table& permissions : table.layers("permissions")) {
    permissions.allow_only(scopes);
    for (const std::string& scope : permissions.keys())
      access.permissions[scope] = read_level(permissions, scope);
  }
  const Permissions asked = call ? call->permissions : Permissions();
  grant(access, asked, table);
  if (call && !call->passes_secrets() && !access.secrets.empty()) {
    table.with("secrets").fail(
        "secrets", "with run-with-docker = false, the workflow gives its script no secret");
  }
  access.fork_barrier = barrier(table, "forks", withheld_from_forks(access, asked));
  // A job that a fork may run does without its secrets.
  access.dependabot_barrier =
      barrier(table, "dependabot", access.fork_barrier.empty() ? "" : needed_secret(access));
  return access;
}

bool is_job_token(std::string_view secret) { return is_same_name(secret, "GITHUB_TOKEN"); }

}  // namespace tracevet::ci
