#pragma once

#include <string>

#include "model/summary.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// What went wrong in one run, then the totals. A short or verbose one has a line for each result.
std::string run_text(const model::Summary& run, const Style& style);

/// The same for merged results, with a table of scenarios by back end, and what is missing.
std::string summary_text(const model::Summary& summary, const Style& style);

/// One line: the status, the scenario and, unless it passed, why.
std::string result_line(const model::Result& result, const util::Palette& paint);

/// Its errors and warnings, its traceback, where its files are, and how to repeat it.
std::string result_text(const model::Result& result, const util::Palette& paint);

}  // namespace tracevet::report
