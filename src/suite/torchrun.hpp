#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "suite/settings.hpp"
#include "suite/worker_launcher.hpp"
#include "util/heartbeat.hpp"

// Under torchrun there is one tracevet for each rank. That of rank 0 plans, times and judges as
// ever; the others only start their rank's workers for it. They talk through files in the output
// folder, which they must share anyway, since the ranks' traces are checked together.

namespace tracevet::suite {

/// A worker to be started.
struct Order {
  Json request;
  Environment environment;
  std::filesystem::path log;
  Start how = Start::fresh;
};

/// Rank 0's hold on the others. Destroying it lets them go.
class Peers {
 public:
  static constexpr std::chrono::milliseconds poll_interval{20};

  /// Waits for all of them. Throws Error if one does not come.
  Peers(const Launch& launch, const std::filesystem::path& out, const util::Supervisor& supervisor);
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  ~Peers();

  const Launch& launch() const { return launch_; }
  /// A path that is new, and that every rank sees.
  std::filesystem::path shared_path();
  /// A rank has one worker at a time.
  std::unique_ptr<Worker> start(int rank, const Order& order);

 private:
  std::optional<int> first_rank(bool is_present) const;

  Launch launch_;
  std::filesystem::path folder_;
  std::optional<util::Heartbeat> heartbeat_;
  std::size_t paths_given_ = 0;
};

/// Starts the worker as this process's own rank.
std::unique_ptr<Worker> start_as(const Launch& launch, WorkerLauncher& launcher, Order order);

/// Takes orders until rank 0 is done. Throws Error if rank 0 does not come, or does not finish.
void follow(const Launch& launch, const std::filesystem::path& out, WorkerLauncher& launcher,
            const util::Supervisor& supervisor);

}  // namespace tracevet::suite
