"""The stand-in for PTI and SYCL's device queries, for the back end `xpu-sim`."""

from functools import partial

from tracevet.softdev.tracer import StandIn
from tracevet.softdev.vendor_headers import include_flags

HEADERS = {"pti/pti_metrics_scope.h": "libpti_view.", "sycl/sycl.hpp": "libsycl."}

TRACER = StandIn(
    name="pti",
    vendor="XPU",
    library="PTI",
    sign="ptiViewEnable",
    # SYCL's devices and platforms, by their mangled names. The rest of SYCL needs no driver.
    prefixes=(
        "pti",
        "_ZN4sycl3_V16device",
        "_ZNK4sycl3_V16device",
        "_ZN4sycl3_V18platform",
        "_ZNK4sycl3_V18platform",
    ),
    torch_module="xpu",
    activity="XPU",
    remedy="build Kineto for XPU, and name it with --kineto",
    compile_flags=partial(include_flags, libraries=HEADERS),
)
