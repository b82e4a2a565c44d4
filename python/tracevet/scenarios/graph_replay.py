"""Every replay of a captured graph is traced with all of its kernels, linked to its launch."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._products import SIZE
from tracevet.worker.scenario import Rig, scenario

REPLAYS = 5
ELEMENTWISE_KERNELS = 3


@scenario()
def run(rig: Rig) -> None:
    matrix = rig.device.randn(SIZE, SIZE)

    def workload() -> None:
        product = torch.mm(matrix, matrix)
        for _ in range(ELEMENTWISE_KERNELS):
            product.sin_()

    replay = rig.device.capture(workload)
    replay()  # The first replay also uploads the graph.

    with rig.recorder.record(acc_events=True) as trace:
        for _ in range(REPLAYS):
            with record_function("replay"):
                replay()

    trace.expect(f"annotation name=replay count={REPLAYS} each graph-launch count=1")
    launches = f"graph-launch count={REPLAYS}"
    trace.expect(f"{launches} each kernel class=gemm dur>0 flow=yes")
    trace.expect(
        f"{launches} each kernel class=elementwise count={ELEMENTWISE_KERNELS} dur>0 flow=yes"
    )
