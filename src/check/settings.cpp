#include "check/settings.hpp"

#include "check/rule.hpp"
#include "util/suggest.hpp"

namespace tracevet::check {
namespace {

RuleSettings parse_rule(const Rule& rule, const config::Table& table) {
  table.allow_only({"severity", "tolerance"});
  RuleSettings settings;
  if (const auto name = table.string("severity")) {
    settings.severity = table.located("severity", [&] {
      return util::parse_enum<Severity>(model::severity_names, "severity", *name);
    });
  }
  if (const auto text = table.string("tolerance")) {
    if (!rule.tolerance) table.fail("tolerance", fmt::format("{} has no tolerance", rule.id));
    settings.tolerance = util::parse_duration(*text);
    if (settings.tolerance.value_or(-1) < 0)
      table.fail("tolerance", R"('tolerance' must be a time, such as "250us" or "1.5ms")");
  }
  return settings;
}

}  // namespace

void require_rules(const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) {
    const auto matches = [&](const Rule& rule) { return util::glob_matches(glob, rule.id); };
    if (std::ranges::none_of(all_rules(), matches))
      util::find_named(all_rules(), &Rule::id, "rule", glob);
  }
}

Settings Settings::parse(const config::Table& root) {
  const config::Table table = root.table("check");
  table.allow_only({"select", "ignore", "strict", "rules"});
  Settings settings{.select = table.strings("select"),
                    .ignore = table.strings("ignore"),
                    .strict = table.boolean("strict").value_or(false),
                    .limits = trace::Limits::parse(root.table("limits"))};
  table.located("select", [&] { require_rules(settings.select); });
  table.located("ignore", [&] { require_rules(settings.ignore); });

  const config::Table rules = table.table("rules");
  for (const std::string& id : rules.keys()) {
    const Rule* rule =
        rules.located(id, [&] { return &util::find_named(all_rules(), &Rule::id, "rule", id); });
    settings.rules[id] = parse_rule(*rule, rules.table(id));
  }
  return settings;
}

bool Settings::enables(std::string_view rule) const {
  return (select.empty() || util::any_matches(select, rule)) && !util::any_matches(ignore, rule);
}

bool Settings::fails(std::span<const model::Finding> findings) const {
  return count_severity(findings, Severity::error) > 0 ||
         (strict && count_severity(findings, Severity::warning) > 0);
}

}  // namespace tracevet::check
