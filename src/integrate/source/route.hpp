#pragma once

#include <cstdint>
#include <filesystem>

#include "integrate/source/settings.hpp"
#include "integrate/source/steps.hpp"
#include "suite/runner.hpp"

namespace tracevet::integrate {

enum class Part : std::uint8_t { whole, build, test };

struct SourceOptions {
  Part part = Part::whole;
  bool rebuild = false;
  bool audit = false;
  std::filesystem::path artifacts;
  std::string python;  ///< In place of the recipe's.
  /// For the suite. Its Python serves unless the user or a set-up script chose another, and its
  /// `repeat` is the program with its common options, to which a command is added.
  suite::RunOptions run;
  suite::KnownFailures known_tests;
  Steps::Observer observer;
};

/// Builds the host with the candidate in the submodule's place, then runs the upstream tests and
/// the suite, keeping results.json current. Throws Error, or util::Interrupted; either way a
/// user's checkout is as it was.
model::Integration integrate(const backend::Registry& registry, const check::Checker& checker,
                             const SourceSettings& settings, const SourceOptions& options);

/// The steps that `integrate` would take. It runs and writes nothing, but refuses what it can
/// already tell would be refused.
model::Integration dry_run(const SourceSettings& settings, const SourceOptions& options);

}  // namespace tracevet::integrate
