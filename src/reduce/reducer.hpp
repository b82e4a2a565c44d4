#pragma once

#include <string>
#include <vector>

#include "check/checker.hpp"
#include "model/reduction_report.hpp"

namespace tracevet::reduce {

struct Request {
  std::string path;  ///< Or "-".
  check::Settings settings;
  /// Globs for "RULE/CODE". If there are any, or an expectation, no other failure is chosen.
  util::Globs failures;
  std::vector<check::Expectation> expectations;
  bool keeps_names = false;
  bool compresses = false;
  unsigned threads = 1;
};

struct Reduction {
  std::string bytes;
  model::ReductionReport report;  ///< It lacks the output's name, and the command.
};

/// The smallest trace that it can find with the same failure, and no error that the original lacks.
/// Throws Error if there is no such failure, and as `read_contents` does.
Reduction reduce(const backend::Registry& registry, const Request& request);

}  // namespace tracevet::reduce
