"""The stand-in for rocprofiler-sdk and HIP, for the back end `rocm-sim`."""

import time
from pathlib import Path

from tracevet.softdev.tracer import StandIn
from tracevet.softdev.vendor_headers import include_flags
from tracevet.worker.errors import UnsupportedError

HEADERS = {
    "rocprofiler-sdk/rocprofiler.h": "librocprofiler-sdk.",
    "hip/hip_runtime_api.h": "libamdhip64.",
    "hsa/hsa.h": "libamdhip64.",
}


def _compile_flags(kineto: Path) -> list[str]:
    _require_one_clock()
    return include_flags(kineto, HEADERS)


def _require_one_clock() -> None:
    """Otherwise every scenario fails, as it would on a GPU, and none shows why."""
    # In this order, a delay between the two readings cannot pass for a suspension.
    slept = time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
    if slept > 0.5:
        raise UnsupportedError(
            f"this machine has been suspended for {slept:.0f} s since it started, and Kineto, "
            "which takes ROCm's boot-time clock for the monotonic one, would lose every kernel; "
            "restart the machine"
        )


TRACER = StandIn(
    name="rocprofiler",
    vendor="ROCm",
    library="rocprofiler-sdk",
    sign="rocprofiler_create_context",
    prefixes=("rocprofiler_", "hip"),
    # Kineto defines this one itself, for the stand-in to find.
    kept=("rocprofiler_configure",),
    torch_module="cuda",  # As in a ROCm build.
    activity="CUDA",
    remedy="build Kineto for ROCm 7 or later, and name it with --kineto",
    compile_flags=_compile_flags,
)
