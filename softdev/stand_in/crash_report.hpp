#pragma once

// A failure of the simulation must not be taken for one of the profiler.

#include <string_view>

namespace softdev {

/// From now on, a crash within the device or within the library that holds `tracer_code` is
/// reported as such. It then takes its usual course. Only the first call counts.
void watch_for_crashes(const void* tracer_code);

/// Names the file for a worker's reply. Without one, a report only goes to standard error.
void report_crashes_to(const char* path);

/// Reports the reason, which must need no escaping in JSON, and ends the process.
[[noreturn]] void give_up(std::string_view reason);

}  // namespace softdev
