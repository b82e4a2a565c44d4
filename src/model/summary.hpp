#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/check_report.hpp"
#include "model/comparison.hpp"
#include "model/integration.hpp"

namespace tracevet::model {

enum class ExitStatus : std::uint8_t {
  as_expected = 0,
  wrong = 1,   ///< The profiler or the trace is.
  unable = 2,  ///< tracevet could not do the job.
};

/// A run that results came from.
struct Source {
  std::string path;
  Facts facts;
  Shard shard;
  std::string fault;
  std::vector<Step> steps;
  std::optional<ComparisonTotals> comparison;
  bool is_junit = false;  ///< It is a JUnit file, which has no facts.
};

/// Results that there should be, and are not.
struct Gap {
  std::string backend;   ///< Empty if it is not known.
  std::string scenario;  ///< Empty if it is not known which.
  std::string reason;
  bool untested = false;  ///< tracevet had a file for them, and could do nothing with it.

  bool operator==(const Gap&) const = default;
};

/// The results of any number of runs and checks, side by side. `tracevet report` shows one, and so
/// does every format that is a list of test cases.
struct Summary {
  std::vector<Source> sources;  ///< None if the results are all of `check`.
  std::vector<Result> results;
  std::vector<Gap> missing;
  std::vector<Notice> notices;

  /// The one verdict, for the command that made the results, for each format and for `report`.
  ExitStatus exit_status() const;
  bool fails() const { return exit_status() != ExitStatus::as_expected; }
};

inline Summary summarise(const Summary& summary) { return summary; }
Summary summarise(const RunReport& run);
Summary summarise(const Comparison& comparison);
Summary summarise(const Integration& integration);
/// Each trace is a result, with its path in place of a scenario.
Summary summarise(const CheckReport& check);

}  // namespace tracevet::model
