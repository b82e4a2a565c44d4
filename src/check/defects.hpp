#pragma once

#include "check/audit.hpp"

namespace tracevet::check {

/// One finding for each defect of the family that reading met.
void report_defects(const Trace& trace, trace::DefectFamily family, Audit& audit);

}  // namespace tracevet::check
