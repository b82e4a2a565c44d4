#pragma once

#include "tracing/record.hpp"

namespace softdev::xpu {

/// Level Zero reads ZET_ENABLE_METRICS once, as it starts: at the first call of this function.
bool driver_has_metrics();

/// Adds the kernel to each running collection of metrics on its device.
void measure(const Record& kernel);

}  // namespace softdev::xpu
