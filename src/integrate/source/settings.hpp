#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "backend/registry.hpp"
#include "config/table.hpp"
#include "integrate/environment.hpp"

namespace tracevet::integrate {

/// The user's way of building the host for one back end. Commands are lines for bash.
struct Recipe {
  const backend::Profile* profile = nullptr;
  std::filesystem::path setup;  ///< A script to source, if any.
  std::string python;           ///< Empty leaves the choice to tracevet.
  Variables environment;        ///< The profile's build variables, then the user's.
  std::vector<std::string> prepare;
  std::vector<std::string> build;
  std::vector<std::string> install;  ///< If there are any, the build leaves files that can travel.
};

/// The `[integrate]` table. Paths are absolute, but for those within the host.
struct SourceSettings {
  std::filesystem::path config_file;
  std::string repository;  ///< To clone; or else
  std::string ref;
  std::filesystem::path checkout;  ///< the user's own.
  std::filesystem::path work;
  std::filesystem::path submodule;
  std::filesystem::path candidate;
  std::vector<std::string> inputs;  ///< Further files on which the build depends.
  std::vector<std::string> tests;
  std::string disabled_tests;
  std::vector<std::string> deselected;
  std::optional<std::chrono::seconds> test_timeout;
  std::vector<std::string> scenarios;
  Recipe recipe;

  /// Takes the recipe of `backend`, which may be empty if the table has only one. Relative paths
  /// start at the file's folder. Throws a located Error for anything amiss.
  static SourceSettings parse(const config::Table& table, const std::filesystem::path& config_file,
                              const backend::Registry& registry, const std::string& backend);

  /// Each back end has a clone of its own, since preparing one may rewrite the sources.
  std::filesystem::path host() const {
    return checkout.empty() ? work / recipe.profile->name : checkout;
  }

  // What tracevet's own steps do, in a line each.
  std::string describe_swap() const;
  std::string describe_tests() const;
  std::string describe_suite() const;
};

}  // namespace tracevet::integrate
