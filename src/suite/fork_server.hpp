#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "suite/worker.hpp"

namespace tracevet::suite {

/// A Python that has imported PyTorch, and forks workers. Each is orphaned at once, and so becomes
/// a child of this process. The other side is python/tracevet/worker/fork_server.py.
class ForkServer {
 public:
  using Starter = std::function<std::unique_ptr<util::Process>(const Json& request)>;

  /// Returns once PyTorch is imported, or the server has failed. `folder` is its to create.
  ForkServer(const util::Supervisor& supervisor, std::filesystem::path folder,
             const Starter& start);
  ForkServer(const ForkServer&) = delete;
  ForkServer& operator=(const ForkServer&) = delete;
  ~ForkServer();

  /// Null if the server has failed.
  std::unique_ptr<util::Process> fork(const Json& request, const Environment& environment,
                                      const std::filesystem::path& log);

 private:
  /// Gives the server up if it ends, or the time passes, before the file is there.
  void await(const std::filesystem::path& file, std::chrono::seconds limit);

  const util::Supervisor& supervisor_;
  std::filesystem::path folder_;
  std::unique_ptr<util::Process> process_;
  int orders_ = -1;
  std::size_t forks_ = 0;
};

}  // namespace tracevet::suite
