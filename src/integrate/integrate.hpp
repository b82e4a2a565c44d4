#pragma once

#include <cstdint>
#include <filesystem>

#include "integrate/settings.hpp"
#include "integrate/steps.hpp"
#include "suite/runner.hpp"

namespace tracevet::integrate {

enum class Route : std::uint8_t { quickest, overlay, source };
enum class Part : std::uint8_t { whole, build, test };

struct Options {
  Route route = Route::quickest;
  Part part = Part::whole;
  bool dry_run = false;  ///< Run and write nothing, but refuse what can already be told to fail.
  bool rebuild = false;
  bool audit = false;
  std::string base;
  unsigned jobs = 0;  ///< 0 leaves it to the route.
  std::filesystem::path artifacts;
  std::string python;  ///< In place of the recipe's.
  /// For the suite. Its Python serves unless the user or a set-up script chose another, and its
  /// `repeat` is the program with its common options, to which a command is added.
  suite::RunOptions run;
  suite::KnownFailures known_tests;
  Steps::Observer observer;
};

/// Tests the candidate by an overlay if it can, and else in a build of the host, keeping
/// results.json current. Throws Error, or util::Interrupted; either way a user's checkout is as it
/// was.
model::Integration integrate(const backend::Registry& registry, const check::Checker& checker,
                             const Settings& settings, const Options& options);

}  // namespace tracevet::integrate
