#pragma once

#include <map>
#include <vector>

#include "integrate/upstream/excuses.hpp"
#include "integrate/upstream/upstream.hpp"
#include "suite/out_folder.hpp"
#include "suite/test_queue.hpp"

namespace tracevet::integrate {

/// Runs pytest's tests on one back end. Those of a file share a process until one of them takes it
/// down; then a new one runs the rest. Second attempts come last, in a process of their own.
class BackendRun {
 public:
  BackendRun(PytestLauncher::Options pytest, Excuses excuses, suite::TestQueue& queue,
             const suite::RunOptions& options, model::RunReport& report)
      : pytest_(std::move(pytest)),
        excuses_(std::move(excuses)),
        queue_(queue),
        options_(options),
        report_(report) {}

  void run(const UpstreamOptions& upstream, const suite::OutFolder& out);

 private:
  using Id = suite::TestQueue::Id;
  using Tests = std::map<std::string, Id>;  ///< By selector.

  struct File {
    Test itself;
    Tests tests;
    bool is_charged = false;  ///< With a failure outside any test.
  };

  /// Queues this shard's tests.
  std::vector<File> plan(const std::vector<Test>& tests);
  Id enqueue(const Test& test);
  /// Those that are due, and have had the fewest attempts; with `--fail-fast`, the most.
  Tests next_of(const File& file) const;
  void run_session(File& file, Tests waiting);
  model::Outcome located(model::Outcome outcome) const;

  PytestLauncher pytest_;
  Excuses excuses_;
  suite::TestQueue& queue_;
  const suite::RunOptions& options_;
  model::RunReport& report_;
  std::filesystem::path root_;  ///< Where node ids start.
};

}  // namespace tracevet::integrate
