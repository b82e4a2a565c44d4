#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tracevet::suite {

struct Scenario {
  std::string name;
  std::string summary;
  std::string file;  ///< Absolute. A built-in scenario has none.
};

/// Whether it is fit to become a folder, and a word of a command.
bool is_plain_name(std::string_view name);

/// The built-in scenarios and those in the user's folders, by name, read with no Python. One of
/// the user's replaces an earlier namesake. Throws Error if a folder has none.
std::vector<Scenario> find_scenarios(const std::vector<std::string>& folders);

std::vector<std::string> names_of(const std::vector<Scenario>& scenarios);

/// Those that match any of the globs, or all if there are none.
/// Throws Error, with a suggestion, if a glob matches no scenario.
std::vector<Scenario> select_scenarios(std::vector<Scenario> all,
                                       const std::vector<std::string>& globs);

}  // namespace tracevet::suite
