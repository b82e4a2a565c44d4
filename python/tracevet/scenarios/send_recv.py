"""Messages around a ring of ranks are traced at both ends, whether sent alone or in a batch."""

import torch
import torch.distributed as dist
from torch.profiler import record_function

from tracevet.scenarios._ranks import process_group
from tracevet.worker.scenario import Rig, scenario

ROUNDS = 2


@scenario(ranks=2, time_limit=180)
def run(rig: Rig) -> None:
    with process_group(rig):
        outgoing = rig.device.randn(4096)
        incoming = torch.empty_like(outgoing)
        after, before = ((rig.rank + step) % rig.world_size for step in (1, -1))

        def exchange() -> None:
            with record_function("alone"):
                if rig.rank == 0:
                    dist.send(outgoing, after)
                dist.recv(incoming, before)
                if rig.rank != 0:
                    dist.send(outgoing, after)
            batch = [
                dist.P2POp(dist.isend, outgoing, after),
                dist.P2POp(dist.irecv, incoming, before),
            ]
            with record_function("batch"):
                for request in dist.batch_isend_irecv(batch):
                    request.wait()

        exchange()  # The first also connects the ranks.
        with rig.recorder.record() as trace:
            for _ in range(ROUNDS):
                exchange()

    is_copied = "send" in rig.device.backend.kernelless_collectives
    carrier = "work" if is_copied else "kernel class=collective"
    for name in ("alone", "batch"):
        scope = f"annotation name={name} count={ROUNDS} each"
        trace.expect(f"{scope} op name=c10d::send count=1")
        trace.expect(f"{scope} op name=c10d::recv_ count=1")
        trace.expect_on_device(f"{scope} {carrier} dur>0 flow=yes")
