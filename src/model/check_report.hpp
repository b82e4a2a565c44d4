#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/finding.hpp"

namespace tracevet::model {

/// How many events a rule looked at: a pass over none proves nothing.
struct Coverage {
  std::string rule;
  std::uint64_t checked = 0;
};

struct ExpectationOutcome {
  std::string spec;
  bool met = false;
};

struct TraceReport {
  std::string path;
  std::string backend;
  std::uint64_t events = 0;
  std::uint64_t device_events = 0;  ///< Runtime calls, and work on a device.
  std::vector<Coverage> rules;
  std::vector<ExpectationOutcome> expectations;
  std::vector<Finding> findings;
  std::string repeat;  ///< The shell command that checks it again. In a run, its result has that.
};

/// A file that could not be checked at all.
struct Refusal {
  std::string path;
  std::string reason;
};

struct CheckReport {
  std::vector<TraceReport> traces;
  std::vector<Refusal> refusals;
  bool strict = false;  ///< Warnings fail too.
};

}  // namespace tracevet::model
