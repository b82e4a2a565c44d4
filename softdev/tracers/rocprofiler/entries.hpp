#pragma once

// The journal's entries for what rocprofiler-sdk would report.

#include "tracing/record.hpp"

namespace softdev::rocm {

/// Comes after the tool's callbacks for the call.
void journal_call(Record call);
void journal_work(const Record& work);

}  // namespace softdev::rocm
