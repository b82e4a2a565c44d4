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

/// The user's way of building and testing for one back end. Commands are lines for bash.
struct Recipe {
  const backend::Profile* profile = nullptr;  ///< None if the user leaves that to the commands.
  std::filesystem::path setup;                ///< A script to source, if any.
  std::string python;                         ///< Empty leaves the choice to tracevet.
  Variables environment;                      ///< The profile's build variables, then the user's.
  std::vector<std::string> prepare;
  std::vector<std::string> build;
  std::vector<std::string> install;  ///< If there are any, the build leaves files that can travel.
  std::vector<std::string> build_kineto;
  std::filesystem::path library;  ///< What those leave, from Kineto's root.
  std::vector<std::string> tests;
  std::vector<std::string> deselected;

  std::string name() const { return profile == nullptr ? "default" : profile->name; }
  /// The back end whose vendor's code a build must have. Empty if none was named.
  std::string vendor() const;
  /// Those to test in a build of the host. None stands for all that are there.
  std::vector<std::string> backends() const {
    return profile == nullptr ? std::vector<std::string>() : std::vector{profile->name};
  }
};

/// The `[integrate]` table. Paths are absolute, but for those within the host.
struct Settings {
  std::filesystem::path config_file;
  std::string repository;  ///< To clone; or else
  std::string ref;
  std::filesystem::path checkout;  ///< the user's own.
  std::filesystem::path work;
  std::filesystem::path submodule;  ///< Or a plain folder.
  std::filesystem::path candidate;
  std::vector<std::string> inputs;  ///< Further files on which the build depends.
  std::string disabled_tests;
  std::optional<std::chrono::seconds> test_timeout;
  std::vector<std::string> scenarios;
  Recipe recipe;

  /// Takes the recipe for the `backends`, which may be none unless that leaves a doubt. Relative
  /// paths start at the file's folder. Throws a located Error for anything amiss.
  static Settings parse(const config::Table& table, const std::filesystem::path& config_file,
                        const backend::Registry& registry,
                        const std::vector<std::string>& backends);

  /// Each back end has a clone of its own, since preparing one may rewrite the sources.
  std::filesystem::path host() const { return checkout.empty() ? work / recipe.name() : checkout; }
  /// The host itself holds the change, so there is nothing to swap.
  bool is_in_place() const { return !checkout.empty() && candidate == checkout / submodule; }

  // What tracevet's own steps do, in a line each.
  std::string describe_swap() const;
  std::string describe_tests() const;
  std::string describe_suite(const std::vector<std::string>& backends) const;
};

}  // namespace tracevet::integrate
