#pragma once

#include <cstdint>

#include "model/run_report.hpp"

namespace tracevet::suite {

/// What it is if every scenario is unsupported or skipped.
enum class Idleness : std::uint8_t { warning, error };

/// Adds the notices that only a whole run can give: it tested nothing, its fault went unnoticed, or
/// a profile did not recognise its own traces.
void add_remarks(model::RunReport& report, Idleness idleness);

}  // namespace tracevet::suite
