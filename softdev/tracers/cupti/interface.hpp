#pragma once

// NVIDIA's declarations, from the headers of the PyTorch under test. What this folder defines of
// them is exported.

#include <cstdint>
#include <cstdlib>
#include <cstring>

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#include <cupti.h>
#pragma GCC visibility pop

namespace softdev {

// CUPTI writes the newest layout that it has. Each extends the one before.
#if CUDA_VERSION >= 13010
using KernelActivity = CUpti_ActivityKernel11;
#elif CUDA_VERSION >= 13000
using KernelActivity = CUpti_ActivityKernel10;
#else
using KernelActivity = CUpti_ActivityKernel9;
#endif

#if CUDA_VERSION >= 12080
using CopyActivity = CUpti_ActivityMemcpy6;
using SyncActivity = CUpti_ActivitySynchronization2;
using EventActivity = CUpti_ActivityCudaEvent2;
#else
using CopyActivity = CUpti_ActivityMemcpy5;
using SyncActivity = CUpti_ActivitySynchronization;
using EventActivity = CUpti_ActivityCudaEvent;
#endif

/// A function of the runtime or of the driver.
struct Function {
  CUpti_CallbackDomain domain;
  CUpti_CallbackId id;
  const char* name;
  const char* callback_name;  ///< With its version, if it is the runtime's.

  CUpti_ActivityKind activity_kind() const {
    return domain == CUPTI_CB_DOMAIN_DRIVER_API ? CUPTI_ACTIVITY_KIND_DRIVER
                                                : CUPTI_ACTIVITY_KIND_RUNTIME;
  }
};

}  // namespace softdev
