#pragma once

#include <string>

#include "model/difference.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// Between runs, the causes of what fails on one side only. Then a table for each aspect. Long ones
/// are cut short, unless only one aspect differs between two traces.
std::string diff_text(const model::DiffReport& report, const Style& style);

}  // namespace tracevet::report
