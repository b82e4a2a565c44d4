"""Exports to a path of the scenario's choosing."""

from contextlib import suppress

import torch

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.recorder import working_directory
from tracevet.worker.scenario import Rig

COUNT = 4


def try_export(rig: Rig, path: str) -> torch.profiler.profile:
    """Records a trace for a path within the scratch folder. The profiler may refuse the path."""
    vector = warmed_up_vector(rig.device)
    with rig.recorder.session() as profiler:
        negate(vector, COUNT)
    with working_directory(rig.scratch), suppress(OSError, RuntimeError):
        profiler.export_chrome_trace(path)
    return profiler


def expect_export(rig: Rig, path: str, name: str) -> None:
    profiler = try_export(rig, path)
    expect_negations(rig.recorder.adopt(rig.scratch / path, name, of=profiler), COUNT)
