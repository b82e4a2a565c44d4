#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "suite/probe.hpp"
#include "suite/record.hpp"
#include "suite/torchrun.hpp"
#include "suite/watchdog.hpp"

namespace tracevet::suite {

/// One scenario on one back end.
struct Case {
  const backend::Profile* profile = nullptr;
  Scenario scenario;
  ScenarioNeeds needs;
  std::filesystem::path folder;
  std::string obstacle;  ///< Why it is unsupported, if the probe could tell.
};

/// The running ranks of a case. Destroying it kills them.
class Attempt {
 public:
  /// With `peers`, a collective scenario runs on torchrun's ranks.
  Attempt(WorkerLauncher& launcher, Peers* peers, Case what);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  /// When to poll again, if no child ends sooner.
  util::Clock::time_point next_poll() const;
  /// The record, once every rank has finished, one has failed, or time is up. Does not block.
  std::optional<Record> poll();

 private:
  std::unique_ptr<Worker> start(WorkerLauncher& launcher, std::size_t rank,
                                const std::filesystem::path& folder) const;
  std::optional<model::Outcome> first_failure();
  model::Outcome failure_of(std::size_t rank) const;
  Record record(model::Outcome ending) const;
  std::string name_of(std::size_t rank) const;
  std::string log_of(std::size_t rank) const;

  Case case_;
  Peers* peers_;
  std::filesystem::path scratch_;
  std::vector<Watchdog> ranks_;
  util::Clock::time_point started_ = util::Clock::now();
  /// Until when to wait for the other ranks, once one has raised.
  std::optional<util::Clock::time_point> patience_;
};

}  // namespace tracevet::suite
