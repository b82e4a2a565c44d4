#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/check_report.hpp"
#include "util/duration.hpp"

namespace tracevet::model {

enum class Status : std::uint8_t {
  pass,
  fail,
  crash,
  timeout,
  broken,  ///< The scenario itself raised, which says nothing about the profiler.
  unsupported,
  skip,
  known_fail,
  unexpected_pass,
  flaky,  ///< It passed on one try and failed on another.
};
constexpr std::array<std::string_view, 10> status_names{
    "pass",        "fail", "crash",      "timeout",         "broken",
    "unsupported", "skip", "known-fail", "unexpected-pass", "flaky"};

constexpr std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

/// Whether it is one of the ways in which an attempt can go wrong.
constexpr bool is_failure(Status status) {
  return status >= Status::fail && status <= Status::broken;
}

/// What one attempt at a test showed, whatever was expected of it. Nothing changes it afterwards.
struct Outcome {
  /// An attempt that ended badly. The failure's rule is the status.
  static Outcome of(Status status, Failure failure);
  /// That of traces that were checked: it fails if any has a finding of at least `failing`.
  Outcome with_traces(std::vector<TraceReport> checked, Severity failing) &&;

  Status status = Status::pass;
  std::string reason;  ///< One line, for any status but pass.
  std::vector<Failure> failures;
  std::string stack;   ///< The native one, after a crash or a hang.
  std::string detail;  ///< A traceback, or the end of the log.
  std::string log;  ///< The end of what it printed, so that results can travel without the folder.
  std::string folder;
  util::Nanoseconds duration = 0;
  std::vector<TraceReport> traces;

  bool was_tested() const { return status != Status::unsupported && status != Status::skip; }
  std::vector<Finding> findings() const;
};

/// The known failure that accounts for a result.
struct Excuse {
  std::string reason;
  std::string link;
  std::string expires;  ///< YYYY-MM-DD
  bool shipped = false;
  bool flaky = false;  ///< It may fail differently each time, or not at all.
};

/// What outcomes come to, given the known failures or another run.
struct Verdict {
  /// Where nothing was expected to fail.
  static Verdict of(const Outcome& outcome);

  Status status = Status::pass;
  std::string reason;
  std::optional<Excuse> known;
  std::vector<Failure> unexcused;  ///< Those of the outcome's failures that count against it.
  std::string before;              ///< In a comparison, how the stock run failed, if it did.
};

/// One scenario on one back end.
struct Result {
  std::string backend;
  std::string scenario;
  bool simulated = false;  ///< The back end is.
  std::string repeat;      ///< The shell command that runs this again.
  Outcome outcome;         ///< Of the attempt that decided the verdict.
  Verdict verdict;

  Status status() const { return verdict.status; }
  bool fails() const;
  /// "gemm on soft"
  std::string title() const { return scenario + " on " + backend; }
};

}  // namespace tracevet::model
