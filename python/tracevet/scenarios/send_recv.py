"""Messages between two ranks are traced on both, whether sent alone or in a batch."""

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
        peer = rig.rank ^ 1

        def exchange() -> None:
            with record_function("alone"):
                if rig.rank < peer:
                    dist.send(outgoing, peer)
                else:
                    dist.recv(incoming, peer)
            batch = [dist.P2POp(dist.isend, outgoing, peer), dist.P2POp(dist.irecv, incoming, peer)]
            with record_function("batch"):
                for request in dist.batch_isend_irecv(batch):
                    request.wait()

        exchange()  # The first also connects the ranks.
        with rig.recorder.record() as trace:
            for _ in range(ROUNDS):
                exchange()

    alone, batch = (f"annotation name={name} count={ROUNDS} each" for name in ("alone", "batch"))
    trace.expect(f"{alone} op name=c10d::{'send' if rig.rank < peer else 'recv_'} count=1")
    trace.expect(f"{batch} op name=c10d::send count=1")
    trace.expect(f"{batch} op name=c10d::recv_ count=1")
    for scope in (alone, batch):
        trace.expect_on_device(f"{scope} kernel class=collective dur>0 flow=yes")
