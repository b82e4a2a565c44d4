"""Each of two ranks traces its own rank and every all-reduce, with its kernel."""

import torch.distributed as dist

from tracevet.scenarios._ranks import expect_collectives, process_group
from tracevet.worker.scenario import Rig, scenario

REDUCTIONS = 4
ELEMENTS = 4096


@scenario(ranks=2, time_limit=180)
def run(rig: Rig) -> None:
    with process_group(rig) as library:
        values = rig.device.randn(ELEMENTS)
        dist.all_reduce(values)  # The first collective also connects the ranks.

        with rig.recorder.record() as trace:
            for _ in range(REDUCTIONS):
                dist.all_reduce(values)

    trace.expect(f"trace rank={rig.rank} world-size={rig.world_size}")
    expect_collectives(rig, trace, "allreduce_", f"{library}:all_reduce", REDUCTIONS)
