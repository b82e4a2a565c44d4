"""Each stream's kernels and copies are drawn on one row, which no other stream shares."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

# More could share a hardware queue, which some tracers take for the stream.
STREAMS = 2
NEGATIONS = 6


@scenario()
def run(rig: Rig) -> None:
    device = rig.device
    lanes = [(device.stream(), warmed_up_vector(device)) for _ in range(STREAMS)]
    pinned = torch.zeros(lanes[0][1].shape, pin_memory=True)

    with rig.recorder.record() as trace:
        for stream, vector in lanes:
            with device.on_stream(stream), record_function("lane"):
                vector.copy_(pinned, non_blocking=True)
                with record_function("negate"):
                    negate(vector, NEGATIONS)

    expect_negations(trace, NEGATIONS, within=f"annotation name=negate count={STREAMS}")
    trace.expect(f"annotation name=lane count={STREAMS} each work count={NEGATIONS + 1} rows=1")
    trace.expect(f"work under=lane rows={STREAMS}")
