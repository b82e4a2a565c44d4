"""Each of two ranks traces its own rank and every all-reduce, with its kernel."""

import torch.distributed as dist

from tracevet.scenarios._ranks import process_group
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

    reductions = f"op name=c10d::allreduce_ count={REDUCTIONS}"
    trace.expect(f"trace rank={rig.rank} world-size={rig.world_size}")
    trace.expect(reductions)
    # Not under the operator: a library may do the work on a thread of its own.
    trace.expect(f"annotation name={library}:all_reduce count={REDUCTIONS}")
    trace.expect_on_device(f"{reductions} each kernel class=collective dur>0 flow=yes")
