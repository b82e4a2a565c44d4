"""Broadcasts, gathers, reductions and exchanges in a subgroup are traced, with their sizes."""

from typing import cast

import torch
import torch.distributed as dist

from tracevet.scenarios._ranks import expect_collectives, process_group
from tracevet.worker.scenario import Rig, scenario

ROUNDS = 2
ELEMENTS_A_RANK = 2048
# Each operator, and what the library calls it.
NAMES = {
    "broadcast_": "broadcast",
    "allgather_": "all_gather",
    "reduce_": "reduce",
    "alltoall_base_": "all_to_all",
}


@scenario(ranks=2, time_limit=180)
def run(rig: Rig) -> None:
    with process_group(rig) as library:
        # A blank description has broken the JSON before.
        group = cast(dist.ProcessGroup, dist.new_group(group_desc=""))
        values = rig.device.randn(ELEMENTS_A_RANK * rig.world_size)
        received = [torch.empty_like(values) for _ in range(rig.world_size)]

        def communicate() -> None:
            dist.broadcast(values, 0, group=group)
            dist.all_gather(received, values, group=group)
            dist.reduce(values, 0, group=group)
            dist.all_to_all_single(received[0], values, group=group)

        communicate()  # The first of each also connects the ranks.
        with rig.recorder.record() as trace:
            for _ in range(ROUNDS):
                communicate()

    trace.expect(f"trace rank={rig.rank} world-size={rig.world_size}")
    for operator, name in NAMES.items():
        expect_collectives(rig, trace, operator, f"{library}:{name}", ROUNDS)
    trace.expect_on_device(f"kernel arg.'In msg nelems'!={len(values)} count=0")
