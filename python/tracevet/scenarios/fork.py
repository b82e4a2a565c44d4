"""A forked child's trace bears the child's own process and thread ids, and only its own work."""

import multiprocessing
import os
from pathlib import Path

import torch

from tracevet.scenarios._negations import negate
from tracevet.worker.errors import ProfilerError, UnsupportedError
from tracevet.worker.scenario import Rig, scenario

IN_PARENT, IN_CHILD = 3, 5


def profile_child(folder: Path, vector: torch.Tensor) -> None:
    os.chdir(folder)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profiler:
        negate(vector, IN_CHILD)
    profiler.export_chrome_trace("child.json")


@scenario()
def run(rig: Rig) -> None:
    if rig.device.is_accelerator or torch.accelerator.is_available():
        raise UnsupportedError("the profiler starts an accelerator's driver, which a fork breaks")
    vector = torch.ones(8)
    with rig.recorder.record("parent") as trace:  # The profiler now knows the parent's ids.
        negate(vector, IN_PARENT)
    trace.expect(f"op name=aten::neg_ pid={os.getpid()} count={IN_PARENT}")

    child = multiprocessing.get_context("fork").Process(
        target=profile_child, args=(rig.scratch, vector)
    )
    child.start()
    child.join()
    if child.exitcode != 0:
        raise ProfilerError(f"profiling a forked child ended it with status {child.exitcode}")

    trace = rig.recorder.adopt(rig.scratch / "child.json", "child")
    trace.expect(f"op name=aten::neg_ count={IN_CHILD}")
    trace.expect(f"op name=aten::neg_ pid={child.pid} tid={child.pid} count={IN_CHILD}")
