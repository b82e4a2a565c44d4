#pragma once

// Device work, as rocprofiler-sdk reports it.

#include <string>

#include "tracers/rocprofiler/buffer.hpp"
#include "tracing/record.hpp"

namespace softdev::rocm {

/// HIP fills memory, and does small copies and those within a device, with kernels of its own.
/// Null if a copy engine does the work.
const char* kernel_of(const Record& work);
/// A kernel's symbol is that of its descriptor.
std::string symbol_of(const char* kernel);
/// Each stream has a hardware queue to itself, as it runs beside all others.
rocprofiler_queue_id_t queue_of(const Record& work);

/// Gives the kernel's id. HIP loads a kernel at its first launch, and only the contexts that are
/// active then learn its name.
rocprofiler_kernel_id_t load_kernel(const char* name);

Buffer::Entry entry_of(const Record& work, rocprofiler_thread_id_t launching_thread);

}  // namespace softdev::rocm
