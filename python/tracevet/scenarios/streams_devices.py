"""Each stream of each device has its kernels and copies on one row, which no other shares."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate
from tracevet.worker.device import Device
from tracevet.worker.scenario import Rig, scenario

MOST_DEVICES = 2
STREAMS = 2  # More could share a hardware queue, which some tracers take for the stream.
NEGATIONS = 6
ELEMENTS = 65_536  # Some runtimes do a smaller copy with a kernel, which is easier to place.


@scenario()
def run(rig: Rig) -> None:
    rig.device.require_accelerator("streams")
    indices = range(min(rig.device.count(), MOST_DEVICES))
    devices = [Device(rig.device.backend, index) for index in indices]
    lanes = [(each, each.stream(), each.randn(ELEMENTS).neg_()) for each in devices * STREAMS]
    pinned = torch.zeros(ELEMENTS, pin_memory=True)
    for device in devices:
        device.synchronize()

    with rig.recorder.record() as trace:
        for device, stream, vector in lanes:
            with device.on_stream(stream), record_function("lane"):
                vector.copy_(pinned, non_blocking=True)
                with record_function("negate"):
                    negate(vector, NEGATIONS)
        for device in devices:
            device.synchronize()

    expect_negations(trace, NEGATIONS, within=f"annotation name=negate count={len(lanes)}")
    trace.expect(f"annotation name=lane count={len(lanes)} each work count={NEGATIONS + 1} rows=1")
    trace.expect(f"work under=lane rows={len(lanes)}")
