#include "suite/scenarios.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "util/embedded.hpp"
#include "util/file.hpp"
#include "util/glob.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

/// The first line of the docstring that a scenario's file starts with, after any comments.
std::string summary_of(std::string_view source) {
  constexpr std::string_view quotes = R"(""")";
  for (std::string_view line : util::lines_of(source)) {
    if (line.empty() || line.starts_with('#')) continue;
    if (!line.starts_with(quotes)) break;
    line.remove_prefix(quotes.size());
    return std::string(util::trim(line.substr(0, line.find(quotes))));
  }
  return "";
}

bool is_scenario(const fs::path& file) {
  const std::string name = file.filename();
  return name.ends_with(".py") && !name.starts_with('_') && !name.starts_with('.');
}

std::string name_of(const fs::path& file) {
  std::string name = file.stem();
  std::ranges::replace(name, '_', '-');
  return name;
}

/// The name becomes a folder, and a word of a command.
bool is_plain(std::string_view name) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; };
  return !name.starts_with('-') && std::ranges::all_of(name, is_allowed);
}

std::vector<Scenario> scenarios_in(const std::string& folder) {
  std::vector<Scenario> found;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    if (!is_scenario(file)) continue;
    if (!is_plain(name_of(file))) {
      throw util::Error("{} cannot name a scenario; use only letters, digits and '_'",
                        util::quote(file.native()));
    }
    found.push_back({name_of(file), summary_of(util::read_file(file)), fs::absolute(file)});
  }
  if (found.empty()) {
    throw util::Error("cannot take scenarios from {}: {}; name a folder of .py files",
                      util::quote(folder), error ? error.message() : "it has none");
  }
  return found;
}

}  // namespace

std::vector<Scenario> find_scenarios(const std::vector<std::string>& folders) {
  std::map<std::string, Scenario> by_name;
  for (const auto& [path, content] : util::embedded_files()) {
    if (path.starts_with("python/tracevet/scenarios/") && is_scenario(path))
      by_name[name_of(path)] = {name_of(path), summary_of(content)};
  }
  for (const std::string& folder : folders) {
    for (const Scenario& scenario : scenarios_in(folder)) by_name[scenario.name] = scenario;
  }
  std::vector<Scenario> all;
  all.reserve(by_name.size());
  for (auto& entry : by_name) all.push_back(std::move(entry.second));
  return all;
}

std::vector<std::string> names_of(const std::vector<Scenario>& scenarios) {
  std::vector<std::string> names(scenarios.size());
  std::ranges::transform(scenarios, names.begin(), &Scenario::name);
  return names;
}

std::vector<model::Topic> list_scenarios(const std::vector<std::string>& folders) {
  std::vector<model::Topic> topics;
  for (const Scenario& scenario : find_scenarios(folders))
    topics.push_back({scenario.name, scenario.summary});
  return topics;
}

std::vector<Scenario> select_scenarios(std::vector<Scenario> all,
                                       const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) {
    const auto matches = [&](const Scenario& each) { return util::glob_matches(glob, each.name); };
    if (std::ranges::none_of(all, matches))
      util::find_named(all, &Scenario::name, "scenario", glob);
  }
  if (!globs.empty())
    std::erase_if(all, [&](const Scenario& each) { return !util::any_matches(globs, each.name); });
  return all;
}

}  // namespace tracevet::suite
