#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/check_report.hpp"
#include "util/duration.hpp"

namespace tracevet::model {

struct BackendFacts {
  std::string name;
  bool available = false;
  std::string reason;  ///< Why it is not available.
  std::int64_t devices = 0;
  std::string device_name;
};

/// What probing the Python under test found.
struct Facts {
  std::string python;  ///< The interpreter's path.
  std::string python_version;
  std::string torch_version;
  std::vector<BackendFacts> backends;
};

enum class Status : std::uint8_t { pass, fail, crash, timeout, broken, unsupported };
constexpr std::array<std::string_view, 6> status_names{"pass",    "fail",   "crash",
                                                       "timeout", "broken", "unsupported"};

constexpr std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

constexpr bool is_failure(Status status) {
  return status != Status::pass && status != Status::unsupported;
}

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

  std::vector<Finding> findings() const {
    std::vector<Finding> all;
    for (const TraceReport& trace : traces) {
      all.insert(all.end(), trace.findings.begin(), trace.findings.end());
    }
    return all;
  }
};

struct RunReport {
  Facts facts;
  std::string folder;
  bool complete = false;  ///< False until every planned scenario has its result.
  std::vector<Result> results;
};

}  // namespace tracevet::model
