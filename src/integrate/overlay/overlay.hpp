#pragma once

#include <functional>
#include <string>

#include "suite/runner.hpp"

namespace tracevet::integrate {

struct OverlayOptions {
  std::string library;  ///< Empty for no overlay.
  std::string headers;
  bool compare = false;
  std::string baseline;  ///< A library to compare with, in place of PyTorch's own.
};

/// The suite, or upstream tests.
using Job = std::function<model::RunReport(const suite::RunOptions&)>;

/// Does the job with the library preloaded into every worker. With no library it only does the job.
/// Throws Error if the library cannot stand in for PyTorch's Kineto, or does not.
model::RunReport run_overlaid(const backend::Registry& registry, const OverlayOptions& overlay,
                              const suite::RunOptions& options, const Job& job);

}  // namespace tracevet::integrate
