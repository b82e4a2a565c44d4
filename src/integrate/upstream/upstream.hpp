#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "suite/runner.hpp"

namespace tracevet::integrate {

struct UpstreamOptions {
  std::vector<std::string> tests;  ///< Files, folders and node ids, as pytest takes them.
  std::filesystem::path directory = std::filesystem::current_path();  ///< Where pytest starts.
  std::string disabled_tests;  ///< PyTorch's file. If empty, DISABLED_TESTS_FILE may name one.
  std::vector<std::string> deselected;  ///< Files of node ids.
  bool audit = false;
};

/// Runs pytest's tests on each back end of `options`, or else on the first real device, or else on
/// the CPU, keeping results.json current. Of `options`, what concerns scenarios is not used.
/// Throws Error if it cannot start or no test is collected, or util::Interrupted.
model::RunReport run_upstream(const backend::Registry& registry, const UpstreamOptions& upstream,
                              const suite::RunOptions& options);

/// The `[[known]]` tables that stand for files of deselected node ids, for the next 90 days.
std::string import_deselected(const std::vector<std::string>& files,
                              const std::vector<std::string>& backends);

}  // namespace tracevet::integrate
