"""Each step keeps its own kernels, though the device is still busy with those of earlier steps."""

import torch

from tracevet.scenarios._negations import negate, warmed_up_vector
from tracevet.scenarios._steps import ACTIVE, CYCLES, WARMUP, active_steps, negations_in
from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import Trace, blame_profiler
from tracevet.worker.scenario import Rig, scenario

SPIN = 15_000_000  # Milliseconds, so that it is running as the next step begins.


@scenario()
def run(rig: Rig) -> None:
    rig.device.spin(1)
    vector = warmed_up_vector(rig.device)
    cycles = active_steps(wait=1)
    traces: list[Trace] = []

    def export(profiler: torch.profiler.profile) -> None:
        traces.append(rig.recorder.export(profiler, f"cycle-{len(traces)}"))

    schedule = torch.profiler.schedule(wait=1, warmup=WARMUP, active=ACTIVE, repeat=CYCLES)
    with rig.recorder.session(schedule=schedule, on_trace_ready=export) as profiler:
        for step in range(cycles[-1].stop):
            rig.device.spin(SPIN)
            negate(vector, negations_in(step))
            with blame_profiler("stepping the profiler"):
                profiler.step()

    if len(traces) != CYCLES:
        raise ProfilerError(f"a schedule of {CYCLES} cycles gave {len(traces)} traces")
    # Work of the warm-up that runs in the recording is there too. Only a journal knows how much.
    for trace, steps in zip(traces, cycles, strict=True):
        for step in steps:
            marker = f"annotation name=ProfilerStep#{step} count=1 each"
            count = negations_in(step)
            trace.expect(f"{marker} op name=aten::neg_ count={count} each kernel count=1 flow=yes")
            trace.expect(f"{marker} kernel count={count + 1} dur>0")
