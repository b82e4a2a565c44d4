#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/run_report.hpp"

namespace tracevet::model {

/// One row of a job's matrix: each key with its value.
using MatrixRow = std::vector<std::pair<std::string, std::string>>;

struct PlannedJob {
  std::string name;
  bool selected = false;  ///< The change or the event calls for it.
  bool run = false;       ///< It is selected, and no gate stops it.
  std::string reason;
  std::string file;  ///< With `pattern`, what selected it; empty unless a changed file did.
  std::string pattern;
  std::vector<MatrixRow> matrix;  ///< One empty row if it has none.
};

/// Which CI jobs run, and why.
struct Plan {
  std::string event;  ///< GitHub's name for it.
  std::string summary;
  bool full = false;
  std::optional<std::uint64_t> changed_files;  ///< Absent if unknown, or of no concern.
  std::vector<Notice> notices;
  std::vector<PlannedJob> jobs;
};

struct LintProblem {
  std::string file;
  std::uint64_t line = 0;
  std::string message;
};

/// What is dead in a CI configuration.
struct PlanLint {
  std::uint64_t files = 0;
  std::uint64_t patterns = 0;
  std::uint64_t jobs = 0;
  std::vector<LintProblem> problems;
};

}  // namespace tracevet::model
