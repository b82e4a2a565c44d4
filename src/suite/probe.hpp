#pragma once

#include <chrono>
#include <map>
#include <span>
#include <string>

#include "model/run_report.hpp"
#include "suite/worker.hpp"

namespace tracevet::suite {

struct ScenarioNeeds {
  int ranks = 1;
  std::chrono::seconds time_limit{};
};

struct Probed {
  model::Facts facts;
  std::map<std::string, ScenarioNeeds> scenarios;
};

/// Asks the Python under test which of these back ends it can profile here.
/// Throws Error if it has no usable PyTorch.
Probed probe(Workshop& workshop, const util::Supervisor& supervisor,
             std::span<const backend::Profile* const> profiles);

}  // namespace tracevet::suite
