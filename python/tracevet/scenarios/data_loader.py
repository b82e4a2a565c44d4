"""A DataLoader's workers survive being forked in a recording, and leave its trace whole."""

import os

import torch
from torch.utils.data import DataLoader, TensorDataset

from tracevet.scenarios._negations import expect_negations, negate, warmed_up_vector
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

BATCHES = 6


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)
    samples = TensorDataset(torch.ones(2 * BATCHES, 8))
    loader = DataLoader(samples, batch_size=2, num_workers=2, multiprocessing_context="fork")
    list(loader)  # If it fails here, the profiler is not to blame.

    with rig.recorder.record() as trace, blame_profiler("loading data under the profiler"):
        for _ in loader:
            negate(vector, 1)

    expect_negations(trace, BATCHES)
    # One more call finds that there is no next batch.
    trace.expect(f"annotation name='enumerate(DataLoader)#*' count={BATCHES + 1}")
    trace.expect(f"op pid!={os.getpid()} count=0")
