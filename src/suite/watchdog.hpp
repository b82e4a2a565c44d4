#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "model/result.hpp"
#include "suite/worker.hpp"

namespace tracevet::suite {

/// Keeps a worker's time from outside: a thread within would show in traces, and Python runs no
/// signal handler in a native hang. Destroying it kills the worker.
class Watchdog {
 public:
  enum class When : std::uint8_t { midway, at_exit };

  Watchdog(std::unique_ptr<Worker> worker, std::filesystem::path log, std::chrono::seconds limit);

  /// Gives the worker a new limit, from now.
  void restart(std::chrono::seconds limit);
  util::Nanoseconds elapsed() const;

  /// Whether it has exited, or has passed its limit and had a moment to print its stacks. Does not
  /// block.
  bool has_ended();
  /// When to ask again, if no child ends sooner.
  util::Clock::time_point next_poll() const {
    return exit_ ? util::Clock::time_point::max() : deadline_;
  }

  bool has_timed_out() const { return is_late_; }
  bool has_succeeded() const { return !is_late_ && exit_ && exit_->succeeded(); }
  std::optional<Json> reply() const { return worker_->reply(); }

  /// The timeout or crash that it ended in, with its stacks.
  model::Outcome timeout(std::string_view who) const;
  model::Outcome crash(std::string_view who, When when = When::midway) const;

 private:
  model::Outcome with_evidence(model::Status status, model::Failure failure) const;

  std::unique_ptr<Worker> worker_;
  std::filesystem::path log_;
  std::chrono::seconds limit_{};
  util::Clock::time_point started_;
  util::Clock::time_point deadline_;
  std::optional<util::Exit> exit_;
  bool is_late_ = false;
};

/// The exception or assertion that a worker tells of, as errors.py describes it.
model::Failure failure_in(const Json& report);

}  // namespace tracevet::suite
