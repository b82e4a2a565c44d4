#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "backend/registry.hpp"
#include "model/run_report.hpp"
#include "suite/known/list.hpp"

namespace tracevet::check {
class Checker;
}

namespace tracevet::suite {

/// The results.json in a run's folder, or below it, as unpacking an archive may leave it; or `path`
/// itself if that is a file. Throws Error unless there is exactly one.
std::string results_file_of(const std::string& path);
/// Throws Error if the file is not the results of a single run.
model::RunReport read_single_run(const std::string& file);

/// A run's output folder, wherever it is now. It may be a stranger's: nothing in it is executed or
/// changed, and its verdicts are not taken on trust.
class SavedRun {
 public:
  /// Throws Error if the folder holds no run.
  explicit SavedRun(const std::string& folder);

  /// The profiles that came with the run, if it has a back end that only they describe; else `own`.
  config::Table profiles(const config::Table& own, std::vector<model::Notice>& notices) const;
  std::vector<std::string> scenario_names() const;

  /// Applies today's rules and known failures. Throws Error if a file is missing or damaged.
  model::RunReport judge(const check::Checker& checker, const KnownFailures& known) const;

 private:
  model::Result judge_case(const model::PlannedCase& what, const check::Checker& checker,
                           const KnownFailures& known, std::vector<model::Notice>& notices) const;
  bool has_result(const model::PlannedCase& what) const;

  std::string file_;
  std::filesystem::path folder_;
  model::RunReport saved_;
};

}  // namespace tracevet::suite
