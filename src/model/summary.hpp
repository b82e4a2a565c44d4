#pragma once

#include <string>
#include <vector>

#include "model/check_report.hpp"
#include "model/run_report.hpp"

namespace tracevet::model {

/// A run that results came from.
struct Source {
  std::string path;
  Facts facts;
  Shard shard;
  std::string fault;
  std::vector<Step> steps;
  std::optional<Comparison> comparison;
};

/// Results that there should be, and are not.
struct Gap {
  std::string backend;   ///< Empty if it is not known.
  std::string scenario;  ///< Empty if it is not known which.
  std::string reason;

  bool operator==(const Gap&) const = default;
};

/// The results of any number of runs and checks, side by side. `tracevet report` shows one, and so
/// does every format that is a list of test cases.
struct Summary {
  std::vector<Source> sources;  ///< None if the results are all of `check`.
  std::vector<Result> results;
  std::vector<Gap> missing;
  std::vector<Notice> notices;

  bool fails() const;
};

Summary summarise(const RunReport& run);
/// Each trace is a result, with its path in place of a scenario.
Summary summarise(const CheckReport& check);

}  // namespace tracevet::model
