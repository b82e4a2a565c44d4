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

std::string withheld_from_forks(const Access& access) {
  for (const auto& [scope, level] : access.permissions) {
    if (level != "write") continue;
    return scope == "id-token" ? "needs an OIDC token" : fmt::format("needs to write {}", scope);
  }
  for (const std::string& secret : access.secrets) {
    if (secret != "GITHUB_TOKEN") return "needs the secret " + secret;
  }
  return {};
}

}  // namespace

Access Access::parse(const JobTable& table) {
  Access access{.secrets = read_secrets(table.with("secrets"))};
  for (const config::Table& permissions : table.layers("permissions")) {
    permissions.allow_only(scopes);
    for (const std::string& scope : permissions.keys())
      access.permissions[scope] = read_level(permissions, scope);
  }
  if (const auto forks = table.with("forks").boolean("forks")) {
    access.fork_barrier = *forks ? "" : "has forks = false";
  } else {
    access.fork_barrier = withheld_from_forks(access);
  }
  return access;
}

}  // namespace tracevet::ci
