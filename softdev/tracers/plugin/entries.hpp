#pragma once

#include "tracing/record.hpp"

namespace softdev {

/// Writes the journal's entries for what the plugin would report of the record.
void journal_record(const Record& record);

}  // namespace softdev
