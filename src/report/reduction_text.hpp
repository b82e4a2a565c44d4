#pragma once

#include <string>

#include "model/reduction_report.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

/// What goes into an issue beside a reduced trace.
std::string reduction_text(const model::ReductionReport& report, const util::Palette& paint);

}  // namespace tracevet::report
