#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/table.hpp"
#include "suite/known/conditions.hpp"

namespace tracevet::suite {

enum class Action : std::uint8_t {
  fail,   ///< The test runs, and must fail.
  flaky,  ///< The test runs, and may fail.
  skip,
};
constexpr std::array<std::string_view, 3> action_names{"fail", "flaky", "skip"};

/// One `[[known]]` table. docs/known-failures.md describes it.
struct KnownEntry {
  std::string test;  ///< A glob of scenarios' names or pytest node ids.
  std::vector<Condition> when;
  Action action = Action::fail;
  std::vector<std::string> code;     ///< Globs of failures' ids, qualified codes or rules.
  std::vector<std::string> failure;  ///< Globs of their headlines or rules.
  model::Excuse excuse;

  /// Throws a located Error if it is malformed. Names that do not exist are left to an audit.
  static KnownEntry parse(const config::Table& table);
  std::string to_toml() const;

  bool names_pytest_tests() const;
  bool has_expired() const;
  bool applies_to(const std::string& test_name, const Circumstances& circumstances) const;
  bool excuses(const model::Failure& actual) const;
};

/// YYYY-MM-DD, in UTC.
std::string date_from_today(int days);

}  // namespace tracevet::suite
