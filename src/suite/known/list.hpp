#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "backend/registry.hpp"
#include "suite/known/entry.hpp"

namespace tracevet::suite {

/// One list holds both; each command takes its own kind.
enum class Tests : std::uint8_t { scenarios, pytest };

/// The user's known failures, then those that tracevet ships. By default, none.
struct KnownFailures {
  std::vector<KnownEntry> entries;

  /// Reads the `[[known]]` tables. Throws a located Error if one is malformed.
  static KnownFailures load(const config::Table& root, Tests kind);

  std::vector<KnownEntry> applicable(const std::string& test,
                                     const Circumstances& circumstances) const;

  /// An error for each entry that has expired, or names a fact, back end, fault, code or test that
  /// does not exist. `tests` are all that there are, selected or not; if empty, they are not
  /// checked.
  std::vector<model::Notice> audit(std::span<const std::string> tests,
                                   const backend::Registry& registry) const;
};

}  // namespace tracevet::suite
