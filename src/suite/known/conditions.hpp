#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/run_report.hpp"

namespace tracevet::suite {

constexpr std::array<std::string_view, 9> fact_names{"backend",   "architecture", "device",
                                                     "warp_size", "fault",        "torch",
                                                     "python",    "runtime",      "triton"};

/// The value of each of `fact_names` where a test runs; empty if it has none.
using Circumstances = std::map<std::string, std::string>;

Circumstances circumstances_of(const model::Facts& facts, const std::string& backend,
                               const std::string& fault = "");

/// Holds if the fact matches any of the choices: globs or, for a version, ranges such as ">=2.9,
/// <2.14".
struct Condition {
  std::string fact;
  std::vector<std::string> choices;

  /// Throws Error if a choice is malformed.
  void validate() const;
  /// False for a fact that does not exist.
  bool holds(const Circumstances& circumstances) const;
};

/// "2.14.1" of "2.14.1+cu130" or "2.14.1a0".
std::string release_of(std::string_view version);

}  // namespace tracevet::suite
