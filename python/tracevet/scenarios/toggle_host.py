"""Operators that run while collection is switched off are left out, and the rest are kept."""

import torch
from torch.profiler import ProfilerActivity

from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    on_host = torch.ones(8)

    with rig.recorder.session() as profiler:
        on_host.neg_()
        with blame_profiler("switching collection off"):
            profiler.toggle_collection_dynamic(False, [ProfilerActivity.CPU])
        on_host.sin_()
        with blame_profiler("switching collection on"):
            profiler.toggle_collection_dynamic(True, [ProfilerActivity.CPU])
        on_host.cos_()

    trace = rig.recorder.export(profiler)
    for name, count in {"aten::neg_": 1, "aten::sin_": 0, "aten::cos_": 1}.items():
        trace.expect(f"op name={name} count={count}")
