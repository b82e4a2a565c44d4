"""A profiler that is opened within another is refused, or else leaves the outer one whole."""

from contextlib import suppress

import torch
from torch.profiler import ProfilerActivity

from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    on_host = torch.ones(8)

    with rig.recorder.record(with_stack=True) as trace:
        on_host.sin_()
        inner = torch.profiler.profile(activities=[ProfilerActivity.CPU], with_stack=True)
        with suppress(RuntimeError), inner:
            on_host.cos_()
        on_host.neg_()

    for name in ("aten::sin_", "aten::neg_"):
        trace.expect(f"op name={name} count=1")
