#pragma once

#include <cstdint>

#include "tracing/record.hpp"

namespace softdev::xpu {

/// Adds a kernel, copy or fill to its launching thread's buffer, if its view is enabled by now.
void insert_work(const Record& work, std::uint32_t thread);
void journal_work(const Record& work);

}  // namespace softdev::xpu
