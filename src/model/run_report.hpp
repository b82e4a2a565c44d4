#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/check_report.hpp"
#include "util/duration.hpp"

namespace tracevet::model {

/// What is unknown, or does not apply, is empty or 0.
struct BackendFacts {
  std::string name;
  bool built = false;  ///< This PyTorch has it, with or without a device.
  bool available = false;
  bool simulated = false;  ///< Its results are no evidence about hardware.
  std::string reason;      ///< Why it is not available.
  std::int64_t devices = 0;
  std::string device_name;
  std::string architecture;  ///< "x86_64", "sm_90", "gfx950"
  std::int64_t warp_size = 0;
  std::string runtime_version;  ///< Of CUDA, HIP and so on, as PyTorch was built.
  std::string collectives;      ///< The library, if PyTorch has it.
};

/// A Kineto that stood in for PyTorch's own: a library that was overlaid, or sources built in.
struct Candidate {
  std::string route;  ///< "overlay" or "source"
  std::string path;
  std::string sha256;  ///< Of the library, or of a listing of the sources and their own hashes.
  std::string commit;  ///< Of its checkout, if it has one.
  std::string host_commit;
};

/// What probing the Python under test found.
struct Facts {
  std::string python;  ///< The interpreter's path.
  std::string python_version;
  std::string torch_version;
  std::string torch_commit;  ///< It pins Kineto, which has no version of its own.
  std::string triton_version;
  std::vector<BackendFacts> backends;
  std::optional<Candidate> kineto;
};

/// A remark on a whole run or machine. An error fails the command.
struct Notice {
  Severity severity = Severity::note;
  std::string message;
};

inline bool has_error(const std::vector<Notice>& notices) {
  return std::ranges::count(notices, Severity::error, &Notice::severity) > 0;
}

struct DoctorReport {
  Facts facts;
  std::vector<Notice> notices;
};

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

/// Of a result, ask `Result::fails`: a known failure may allow it to be flaky.
constexpr bool is_failure(Status status) {
  return status != Status::pass && status != Status::unsupported && status != Status::skip &&
         status != Status::known_fail;
}

/// The known failure that accounts for a result.
struct Excuse {
  std::string reason;
  std::string link;
  std::string expires;  ///< YYYY-MM-DD
  bool shipped = false;
};

/// One scenario on one back end.
struct Result {
  std::string backend;
  std::string scenario;
  Status status = Status::pass;
  std::string reason;  ///< One line, for any status but pass.
  std::string detail;  ///< A traceback, or the end of the log.
  std::string folder;
  std::string repeat;  ///< The shell command that runs this again.
  util::Nanoseconds duration = 0;
  std::vector<TraceReport> traces;
  std::optional<Excuse> known;
  std::string log;  ///< The end of what it printed, so that results can travel without the folder.

  bool fails() const { return status == Status::flaky ? !known : is_failure(status); }

  std::vector<Finding> findings() const {
    std::vector<Finding> all;
    for (const TraceReport& trace : traces) {
      all.insert(all.end(), trace.findings.begin(), trace.findings.end());
    }
    return all;
  }
};

/// Part `index` of `count`, from 1.
struct Shard {
  unsigned index = 1;
  unsigned count = 1;

  bool operator==(const Shard&) const = default;
};

struct PlannedCase {
  std::string backend;
  std::string scenario;
  unsigned shard = 1;  ///< The index of the one that runs it.
};

enum class StepStatus : std::uint8_t { done, reused, failed, planned };
constexpr std::array<std::string_view, 4> step_status_names{"done", "reused", "failed", "planned"};

constexpr std::string_view name_of(StepStatus status) {
  return step_status_names.at(static_cast<std::size_t>(status));
}

/// One part of building a host and testing it.
struct Step {
  std::string name;
  StepStatus status = StepStatus::done;
  std::string command;  ///< Or, where tracevet itself acts, what it does.
  std::string log;      ///< A path, if the step ran a command.
  util::Nanoseconds duration = 0;
};

/// A report that has this holds only the results that a candidate broke or fixed.
struct Comparison {
  std::string stock;  ///< The folder of the whole run, as is the next.
  std::string candidate;
  std::uint64_t compared = 0;
  std::uint64_t broke = 0;
  std::uint64_t fixed = 0;
};

struct RunReport {
  Facts facts;
  std::string folder;
  bool complete = false;  ///< False until every case of this shard has its result.
  std::vector<Result> results;
  std::string fault;  ///< The one that was injected, if any.
  Shard shard;
  std::vector<PlannedCase> planned;  ///< Of all shards, so that any one can name what is missing.
  std::vector<Notice> notices;
  std::vector<Step> steps;
  std::optional<Comparison> comparison;

  bool fails() const { return has_error(notices) || std::ranges::any_of(results, &Result::fails); }
};

}  // namespace tracevet::model
