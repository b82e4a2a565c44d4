#pragma once

// The journal's entries for what CUPTI would report.

#include "tracers/cupti/interface.hpp"
#include "tracing/record.hpp"

namespace softdev {

/// With the device's record of the wait, if the call has one.
void journal_call(const Function& function, const Record& call);
/// Work or a marker.
void journal_work(const Record& work);

}  // namespace softdev
