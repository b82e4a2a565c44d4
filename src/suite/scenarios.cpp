#include "suite/scenarios.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "util/embedded.hpp"
#include "util/file.hpp"
#include "util/glob.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"
#include "util/utf8.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

/// The first line of the docstring that a scenario's file starts with, after any comments.
std::string summary_of(std::string_view source) {
  source = util::trim(source);
  while (source.starts_with('#'))
    source = util::trim(source.substr(std::min(source.find('\n'), source.size())));
  if (source.starts_with('r')) source.remove_prefix(1);
  const std::string_view quotes = source.substr(0, 3);
  if (quotes != R"(""")" && quotes != "'''") return "";
  source = util::trim(source.substr(quotes.size()));
  return std::string(
      util::trim(source.substr(0, std::min(source.find('\n'), source.find(quotes)))));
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

/// A worker is told its file in JSON, which can carry nothing else.
std::vector<Scenario> scenarios_in(const std::string& folder) {
  std::error_code error;
  if (const std::string whole = fs::absolute(folder, error); !util::is_utf8(whole)) {
    throw util::Error("cannot take scenarios from {}, as that path is not UTF-8; rename it",
                      util::quote(whole));
  }
  std::vector<Scenario> found;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    if (!is_scenario(file)) continue;
    if (!is_plain_name(name_of(file))) {
      throw util::Error("{} cannot name a scenario; use only letters, digits and '_'",
                        util::quote(file.native()));
    }
    found.push_back({name_of(file), summary_of(util::read_text(file)), fs::absolute(file)});
  }
  if (found.empty()) {
    throw util::Error("cannot take scenarios from {}: {}; name a folder of .py files",
                      util::quote(folder), error ? error.message() : "it has none");
  }
  return found;
}

[[noreturn]] void refuse_unknown(const std::string& glob, const std::vector<Scenario>& all) {
  std::vector<std::string_view> names(all.size());
  std::ranges::transform(all, names.begin(), &Scenario::name);
  // With no near name to ask about, it would list every scenario.
  if (const std::string message = util::unknown_name("scenario", glob, names);
      message.ends_with('?'))
    throw util::Error("{}", message);
  throw util::Error(
      "unknown scenario {}; see `tracevet list scenarios`, or add its folder with --scenarios",
      util::quote(glob));
}

}  // namespace

bool is_plain_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  return !name.empty() && !name.starts_with('-') && std::ranges::all_of(name, is_allowed);
}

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

std::vector<Scenario> select_scenarios(std::vector<Scenario> all,
                                       const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) {
    const auto matches = [&](const Scenario& each) { return util::glob_matches(glob, each.name); };
    if (std::ranges::none_of(all, matches)) refuse_unknown(glob, all);
  }
  if (!globs.empty())
    std::erase_if(all, [&](const Scenario& each) { return !util::any_matches(globs, each.name); });
  return all;
}

}  // namespace tracevet::suite
