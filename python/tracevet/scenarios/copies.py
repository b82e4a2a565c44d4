"""Copies to, from and within the device are each traced, with their size and bandwidth."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._events import device_work
from tracevet.worker.scenario import Rig, scenario

ELEMENTS = 16_384
BANDWIDTH = "arg.'memory bandwidth (GB/s)'"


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
    there.zero_()

    with rig.recorder.session() as profiler:
        for name, (target, source, _) in transfers.items():
            with record_function(name):
                target.copy_(source, non_blocking=name.endswith("pinned"))
        with record_function("clear"):
            there.zero_()

    trace = rig.recorder.export(profiler)
    for name, (_, _, count) in transfers.items():
        # Not the kind `copy`: some runtimes copy with a kernel, which states no size.
        trace.expect(f"annotation name={name} count=1 each work class=copy {count}")
    trace.expect("annotation name=clear count=1 each work count=1")  # A memset, or a kernel.
    # A copy that the tracer did not recognise is filed as a kernel, and named for its direction.
    trace.expect("kernel name~'(?i)(host|device)_to_(host|device)' count=0")
    trace.expect("work arg.kind='<unknown>' count=0")

    nanoseconds = [1e3 * event.time_range.elapsed_us() for event in device_work(profiler)]
    rates = [here.nbytes / each for each in nanoseconds if each > 0]
    for kind in ("copy", "memset"):
        trace.expect(f"{kind} arg.bytes!={here.nbytes} count=0")
        if rates:
            # Some tracers print two decimals.
            trace.expect(f"{kind} {BANDWIDTH}<{0.9 * min(rates) - 0.01:.3f} count=0")
            trace.expect(f"{kind} {BANDWIDTH}>{1.1 * max(rates) + 0.01:.3f} count=0")
