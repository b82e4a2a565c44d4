#pragma once

#include <string>

#include "check/checker.hpp"
#include "diff/shape.hpp"

namespace tracevet::diff {

/// Compares two traces, or two runs, each given as its folder or its results file. One trace is
/// in memory at a time.
///
/// Throws Error if either cannot be read, or if they hold nothing to compare.
model::DiffReport compare_files(const check::Checker& checker, const std::string& a,
                                const std::string& b, const Options& options);

/// Compares two traces that the checker has read with every arg. Throws as above.
model::DiffReport compare_traces(const check::Checker& checker, const trace::Trace& a,
                                 const std::string& a_path, const trace::Trace& b,
                                 const std::string& b_path);

}  // namespace tracevet::diff
