"""Training steps under a schedule, each with a number of negations that tells it from the rest."""

from typing import Any

import torch

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import Trace, blame_profiler
from tracevet.worker.scenario import Rig

WARMUP, ACTIVE, CYCLES = 1, 2, 2


def negations_in(step: int) -> int:
    return step + 1


def active_steps(wait: int) -> list[range]:
    """The steps that each cycle records."""
    period = wait + WARMUP + ACTIVE
    return [range(end - ACTIVE, end) for end in range(period, period * CYCLES + 1, period)]


def run_schedule(rig: Rig, wait: int, **options: Any) -> torch.profiler.profile:
    """Expects a trace of each cycle, which holds its active steps and nothing else."""
    vector = warmed_up_vector(rig.device)
    cycles = active_steps(wait)
    traces: list[Trace] = []

    def export(profiler: torch.profiler.profile) -> None:
        traces.append(rig.recorder.export(profiler, f"wait-{wait}-cycle-{len(traces)}"))

    schedule = torch.profiler.schedule(wait=wait, warmup=WARMUP, active=ACTIVE, repeat=CYCLES)
    with rig.recorder.session(schedule=schedule, on_trace_ready=export, **options) as profiler:
        for step in range(cycles[-1].stop + 1):
            negate(vector, negations_in(step))
            rig.device.synchronize()
            with blame_profiler("stepping the profiler"):
                profiler.step()

    if len(traces) != CYCLES:
        raise ProfilerError(f"a schedule of {CYCLES} cycles gave {len(traces)} traces")
    for trace, steps in zip(traces, cycles, strict=True):
        trace.expect(f"annotation name=ProfilerStep#* count={ACTIVE}")
        expect_negations(trace, sum(map(negations_in, steps)))
        for step in steps:
            marker = f"annotation name=ProfilerStep#{step} count=1"
            expect_negations(trace, negations_in(step), within=marker)
    return profiler
