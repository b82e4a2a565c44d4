"""Each step of DistributedDataParallel is traced with its forward, all-reduce and update."""

import torch
from torch.nn.parallel import DistributedDataParallel

from tracevet.scenarios._ranks import expect_collectives, process_group
from tracevet.worker.scenario import Rig, scenario

STEPS = 3
WIDTH = 128  # Small enough for all gradients to share one bucket.


@scenario(ranks=2, time_limit=180)
def run(rig: Rig) -> None:
    with process_group(rig) as library:
        model = DistributedDataParallel(
            torch.nn.Linear(WIDTH, WIDTH, device=rig.device.torch_device)
        )
        optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
        batch = rig.device.randn(32, WIDTH)

        def train(steps: int) -> None:
            for _ in range(steps):
                optimizer.zero_grad()
                model(batch).sum().backward()
                optimizer.step()

        train(2)  # The second step rebuilds the buckets, with collectives of its own.
        with rig.recorder.record() as trace:
            train(STEPS)

    forwards = f"annotation name=DistributedDataParallel.forward count={STEPS}"
    trace.expect(f"trace rank={rig.rank} world-size={rig.world_size}")
    trace.expect(f"{forwards} each op name=aten::addmm count=1")
    trace.expect_on_device(f"{forwards} each kernel class=gemm dur>0 flow=yes")
    expect_collectives(rig, trace, "allreduce_", f"{library}:all_reduce", STEPS)
    trace.expect(f"annotation name=Optimizer.step#SGD.step count={STEPS}")
