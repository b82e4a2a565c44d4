#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/result.hpp"
#include "suite/worker_launcher.hpp"

namespace tracevet::integrate {

/// How a pytest process ended.
struct PytestExit {
  /// A pass, crash or timeout, with what it printed since it last began something, and how long
  /// that took.
  model::Outcome outcome;
  int pytest_status = 0;
  /// The event with which it began a test, or the import of a file, that it never finished.
  std::optional<suite::Json> unfinished;
};

/// Starts pytest processes, one at a time. The other side is python/tracevet/worker/upstream.py.
class PytestLauncher {
 public:
  struct Options {
    suite::WorkerLauncher& launcher;
    const util::Supervisor& supervisor;
    const backend::Profile& profile;
    suite::Environment environment;
    std::filesystem::path directory;  ///< The working one.
    std::filesystem::path logs;
    std::chrono::seconds time_limit;  ///< For each test.
  };
  /// Takes each event of the journal, and returns whether the process is to go on.
  using Listener = std::function<bool(const suite::Json& event)>;

  explicit PytestLauncher(Options options) : options_(std::move(options)) {}

  /// Runs the tests whose selectors are `wanted`; with none, only collects.
  /// Throws Error if the Python has no pytest.
  PytestExit run(std::vector<std::string> arguments, const std::vector<std::string>& wanted,
                 const Listener& listener);

  const Options& options() const { return options_; }

 private:
  Options options_;
  std::size_t started_ = 0;
};

}  // namespace tracevet::integrate
