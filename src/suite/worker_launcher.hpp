#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "backend/profile.hpp"
#include "suite/fork_server.hpp"
#include "suite/worker.hpp"
#include "util/file.hpp"

namespace tracevet::suite {

enum class Start : std::uint8_t { fresh, forked };

/// Starts workers in the Python under test. Their source is unpacked from this binary, so that
/// Python needs nothing but torch.
class WorkerLauncher {
 public:
  /// `environment` is for all of its workers.
  WorkerLauncher(std::string python, Environment environment);

  const std::string& python() const { return python_; }
  /// A path that is new, and that goes when this does.
  std::filesystem::path scratch_path();

  /// Until this is called, and where the fork server fails, every worker starts fresh.
  void allow_forks(const util::Supervisor& supervisor) { supervisor_ = &supervisor; }

  /// Throws Error if the Python cannot be started.
  std::unique_ptr<Worker> start(Json request, Environment environment,
                                const std::filesystem::path& log, Start how = Start::fresh);

 private:
  std::unique_ptr<util::Process> start_fresh(const Json& request, Environment environment,
                                             const std::filesystem::path& log);
  std::unique_ptr<util::Process> fork(const Json& request, const Environment& environment,
                                      const std::filesystem::path& log);

  std::string python_;
  Environment environment_;
  util::TemporaryFolder folder_;
  std::size_t paths_given_ = 0;
  const util::Supervisor* supervisor_ = nullptr;
  std::unique_ptr<ForkServer> server_;
};

/// A back end as a request describes it.
Json describe_backend(const backend::Profile& profile);

}  // namespace tracevet::suite
