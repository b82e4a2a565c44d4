"""Copies to, from and within the device are each traced, with their size."""

import torch
from torch.profiler import record_function

from tracevet.worker.scenario import Rig, scenario

ELEMENTS = 16_384


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("memory of its own")
    here, there = rig.device.randn(ELEMENTS), rig.device.randn(ELEMENTS)
    pageable, pinned = torch.zeros(ELEMENTS), torch.zeros(ELEMENTS, pin_memory=True)
    # Target, source and how many copies: a runtime may stage pageable memory.
    transfers = {
        "upload-pageable": (here, pageable, "count>=1"),
        "upload-pinned": (here, pinned, "count=1"),
        "within-device": (there, here, "count=1"),
        "download-pinned": (pinned, there, "count=1"),
        "download-pageable": (pageable, there, "count>=1"),
    }
    for target, source, _ in transfers.values():
        target.copy_(source)

    with rig.recorder.record() as trace:
        for name, (target, source, count) in transfers.items():
            with record_function(name):
                target.copy_(source, non_blocking=name.endswith("pinned"))
            # Not the kind `copy`: some runtimes copy with a kernel, which states no size.
            trace.expect(f"annotation name={name} count=1 each work class=copy {count}")

    trace.expect(f"copy arg.bytes!={here.nbytes} count=0")
