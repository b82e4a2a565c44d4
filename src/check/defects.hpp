#pragma once

#include "check/audit.hpp"

namespace tracevet::check {

std::vector<Code> defect_codes(trace::DefectFamily family, std::vector<Code> others = {});

/// One finding for each defect of the family that reading met.
void report_defects(const Trace& trace, trace::DefectFamily family, Audit& audit);

}  // namespace tracevet::check
