#pragma once

// Device work, as rocprofiler-sdk reports it.

#include "tracers/rocprofiler/buffer.hpp"
#include "tracing/record.hpp"

namespace softdev::rocm {

/// Gives the kernel's id. HIP loads a kernel at its first launch, and only the contexts that are
/// active then learn its name.
rocprofiler_kernel_id_t load_kernel(const char* name);

Buffer::Entry entry_of(const Record& work, rocprofiler_thread_id_t launching_thread);

}  // namespace softdev::rocm
