#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "check/checker.hpp"
#include "diff/shape.hpp"
#include "model/run_report.hpp"

namespace tracevet::diff {

struct Run {
  std::string name;  ///< For the report, such as the path that the user gave.
  model::RunReport report;
  /// Traces outside this are left alone, since a later run may have replaced them. Without it, only
  /// statuses and findings are compared.
  std::optional<std::filesystem::path> folder;
};

/// Compares statuses, the findings that the runs recorded, and the traces that both still have.
///
/// Results are paired by scenario and back end. If each run has one back end that the other lacks,
/// those two are paired.
model::DiffReport compare_runs(const check::Checker& checker, const Run& a, const Run& b,
                               const Options& options);

}  // namespace tracevet::diff
