#include "suite/watchdog.hpp"

#include <cstring>

#include <fmt/format.h>

#include "suite/worker_log.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

using model::Status;
using util::Clock;

namespace {

constexpr std::chrono::milliseconds time_for_stacks{500};

/// "segmentation-fault", "exit-status-3"
std::string code_of(util::Exit exit) {
  if (exit.signal == 0) return fmt::format("exit-status-{}", exit.status);
  return util::replace_all(util::lower_case(strsignal(exit.signal)), " ", "-");
}

}  // namespace

Watchdog::Watchdog(std::unique_ptr<Worker> worker, std::filesystem::path log,
                   std::chrono::seconds limit)
    : worker_(std::move(worker)), log_(std::move(log)) {
  restart(limit);
}

void Watchdog::restart(std::chrono::seconds limit) {
  limit_ = limit;
  started_ = Clock::now();
  deadline_ = started_ + limit;
  is_late_ = false;
}

util::Nanoseconds Watchdog::elapsed() const {
  return std::chrono::nanoseconds(Clock::now() - started_).count();
}

bool Watchdog::has_ended() {
  if (!exit_) exit_ = worker_->poll();
  if (exit_) return true;
  if (Clock::now() < deadline_) return false;
  if (std::exchange(is_late_, true)) return true;
  worker_->ask_for_stacks();
  deadline_ = Clock::now() + time_for_stacks;
  return false;
}

model::Outcome Watchdog::timeout(std::string_view who) const {
  return with_evidence(Status::timeout, {.code = "time-limit",
                                         .message = fmt::format("{} was still running after {} s",
                                                                who, limit_.count())});
}

model::Outcome Watchdog::crash(std::string_view who, When when) const {
  const util::Exit exit = exit_.value_or(util::Exit());
  const bool is_at_exit = when == When::at_exit;
  return with_evidence(Status::crash,
                       {.code = code_of(exit) + (is_at_exit ? "-at-exit" : ""),
                        .message = fmt::format("{} {}{}", who, exit.describe(),
                                               is_at_exit ? " while shutting down" : "")});
}

model::Outcome Watchdog::with_evidence(Status status, model::Failure failure) const {
  NativeStacks stacks = native_stacks(log_);
  if (!stacks.culprit.empty()) failure.parameters["function"] = stacks.culprit;
  model::Outcome outcome = model::Outcome::of(status, std::move(failure));
  outcome.stack = std::move(stacks.text);
  outcome.detail = log_tail(log_);
  outcome.duration = elapsed();
  return outcome;
}

model::Failure failure_in(const Json& report) {
  // An exception's message may hold a whole tensor or trace.
  constexpr std::size_t longest = 2'000;
  model::Failure failure{.code = report.value("code", ""),
                         .expectation = util::shorten(report.value("statement", ""), longest),
                         .message = util::shorten(report.value("reason", ""), longest)};
  if (report.contains("operator")) failure.parameters["operator"] = report.value("operator", "");
  return failure;
}

}  // namespace tracevet::suite
