"""Asking for one type of the device's work gives all of that type, and none of another."""

import torch

from tracevet.scenarios._events import device_work
from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.errors import ProfilerError, UnsupportedError
from tracevet.worker.scenario import Rig, scenario

COUNTS = {"CONCURRENT_KERNEL": 3, "GPU_MEMCPY": 2, "GPU_MEMSET": 0}
ELEMENTS = 16_384  # A runtime may copy less than this with a kernel.


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("work of several types")
    if not hasattr(torch.profiler.profiler, "_parse_activities"):
        raise UnsupportedError(f"PyTorch {torch.__version__} takes no single activity types")
    vector, target = warmed_up_vector(rig.device), rig.device.randn(ELEMENTS)
    pinned = torch.zeros(ELEMENTS, pin_memory=True)

    # These are not exported: a launch whose work was left out breaks the rules, and rightly.
    for name, count in COUNTS.items():
        with rig.recorder.session(collect=[name]) as profiler:
            negate(vector, COUNTS["CONCURRENT_KERNEL"])
            for _ in range(COUNTS["GPU_MEMCPY"]):
                target.copy_(pinned)
        if (found := len(device_work(profiler))) != count:
            raise ProfilerError(f"asking for {name} alone gave {found} device events, not {count}")

    with rig.recorder.record() as trace:
        negate(vector, 1)
    expect_negations(trace, 1)
