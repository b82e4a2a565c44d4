#include "suite/scenarios.hpp"

#include <algorithm>
#include <filesystem>

#include "util/embedded.hpp"
#include "util/glob.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

/// The first line of the docstring that a scenario's file starts with.
std::string summary_of(std::string_view source) {
  constexpr std::string_view quotes = R"(""")";
  if (!source.starts_with(quotes)) return "";
  source.remove_prefix(quotes.size());
  return std::string(
      util::trim(source.substr(0, std::min(source.find(quotes), source.find('\n')))));
}

}  // namespace

std::vector<model::Topic> list_scenarios() {
  std::vector<model::Topic> scenarios;
  for (const util::EmbeddedFile& file : util::embedded_files()) {
    std::string name = std::filesystem::path(file.path).stem();
    if (!file.path.starts_with("python/tracevet/scenarios/") || name.starts_with('_')) continue;
    std::ranges::replace(name, '_', '-');
    scenarios.push_back({.name = name, .summary = summary_of(file.content)});
  }
  std::ranges::sort(scenarios, {}, &model::Topic::name);
  return scenarios;
}

std::vector<std::string> select_scenarios(const std::vector<std::string>& globs) {
  const std::vector<model::Topic> all = list_scenarios();
  for (const std::string& glob : globs) {
    const auto matches = [&](const auto& scenario) {
      return util::glob_matches(glob, scenario.name);
    };
    if (std::ranges::none_of(all, matches))
      util::find_named(all, &model::Topic::name, "scenario", glob);
  }
  std::vector<std::string> names;
  for (const model::Topic& scenario : all) {
    if (globs.empty() || util::any_matches(globs, scenario.name)) names.push_back(scenario.name);
  }
  return names;
}

}  // namespace tracevet::suite
