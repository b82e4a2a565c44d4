"""A device that is first used after the profiler has started is traced from its first kernel."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._negations import expect_negations, negate
from tracevet.worker.scenario import Rig, scenario

COUNT = 8


@scenario(fresh=True)  # So it also shows that the profiler lets PyTorch shut down in full.
def run(rig: Rig) -> None:
    with rig.recorder.session(synchronize=False) as profiler:
        vector = torch.empty(1024, device=rig.device.torch_device)
        with record_function("first-use"):
            negate(vector, COUNT)

    trace = rig.recorder.export(profiler)
    expect_negations(trace, COUNT, within="annotation name=first-use count=1")
