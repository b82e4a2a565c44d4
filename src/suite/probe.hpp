#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "model/run_report.hpp"
#include "suite/scenarios.hpp"
#include "suite/worker_launcher.hpp"

namespace tracevet::suite {

struct ScenarioNeeds {
  int ranks = 1;
  std::chrono::seconds time_limit{120};
  bool fresh = false;
};

struct Probed {
  model::Facts facts;
  std::map<std::string, ScenarioNeeds> scenarios;
};

/// Waits for a worker's reply, which has "error" if it failed. The action is to probe, unless the
/// request names another.
Json ask(WorkerLauncher& launcher, const util::Supervisor& supervisor, Json request,
         const Environment& environment = {}, Start how = Start::fresh);

/// Whether to probe, and so to compile, a simulated device on a machine that has a real one.
enum class Simulators : std::uint8_t { always, as_last_resort };

/// Asks the Python under test which of these back ends it can profile here, and what the
/// scenarios need. A user's scenario that takes over `time_to_load` to import has the usual needs.
/// Throws Error if the Python has no usable PyTorch.
Probed probe(WorkerLauncher& launcher, const util::Supervisor& supervisor,
             std::span<const backend::Profile* const> profiles,
             std::span<const Scenario> scenarios = {}, Simulators simulators = Simulators::always,
             std::optional<std::chrono::seconds> time_to_load = {});

/// What to tell the user meanwhile.
std::string probing(const std::string& python);

}  // namespace tracevet::suite
