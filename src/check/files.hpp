#pragma once

#include <functional>
#include <span>
#include <string>

#include "check/checker.hpp"

namespace tracevet::check {

struct Batch {
  std::vector<std::string> paths;  ///< Traces, folders of them, or "-".
  std::vector<Expectation> expectations;
  unsigned threads = 1;
  /// Takes a line about how far it has got. It is called often, one call at a time.
  std::function<void(const std::function<std::string()>&)> on_progress;
};

/// Checks each file, then each folder's files, and those named together, as a set.
///
/// A file that cannot be checked is a refusal and does not stop the others. In a folder, files
/// that are not traces are passed over, unless their names say that they should be.
model::CheckReport check_files(const Checker& checker, const Batch& batch);

}  // namespace tracevet::check
