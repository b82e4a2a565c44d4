#pragma once

// What a trace calls a record. The names are CUDA's, with `soft` for `cuda`.

#include <string>

#include "tracing/record.hpp"

namespace softdev {

constexpr const char* device_name = "tracevet software accelerator";

std::string name_of(const Record& record);

/// What the device's own record of the wait in this call is named; null if there is none.
const char* wait_name_of(const Record& record);

}  // namespace softdev
