#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/finding.hpp"

namespace tracevet::model {

/// One kind of damage, and what was done about it.
struct Change {
  std::string problem;
  std::string action;
  std::uint64_t count = 0;  ///< Events and header keys that had it.
  std::vector<Example> examples;
};

struct RepairReport {
  std::string input;
  std::string output;
  std::uint64_t events = 0;  ///< In the output.
  std::uint64_t dropped_events = 0;
  std::vector<Change> changes;
};

}  // namespace tracevet::model
