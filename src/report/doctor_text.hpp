#pragma once

#include <string>

#include "model/run_report.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

/// What was probed, a line for each back end, then what is wrong.
std::string doctor_text(const model::DoctorReport& report, const util::Palette& paint);

/// "warning: ...", with no line end.
std::string notice_line(const model::Notice& notice, const util::Palette& paint);

}  // namespace tracevet::report
