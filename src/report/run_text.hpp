#pragma once

#include <string>

#include "model/summary.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

/// A line for each result, then what went wrong, then the totals.
std::string run_text(const model::RunReport& report, const util::Palette& paint);

/// The same with a table of scenarios by back end, and what is missing.
std::string summary_text(const model::Summary& summary, const util::Palette& paint);

/// One line: the status, the scenario and, unless it passed, why.
std::string result_line(const model::Result& result, const util::Palette& paint);

/// Its errors and warnings, its traceback, where its files are, and how to repeat it.
std::string result_text(const model::Result& result, const util::Palette& paint);

}  // namespace tracevet::report
