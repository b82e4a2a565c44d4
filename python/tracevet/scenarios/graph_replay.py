"""Every replay of a captured graph is traced with all of its kernels, linked to its launch."""

import torch
from torch.profiler import record_function

from tracevet.scenarios._negations import negate
from tracevet.scenarios._products import SIZE
from tracevet.worker.scenario import Rig, scenario

REPLAYS = 5
NEGATIONS = 3


@scenario()
def run(rig: Rig) -> None:
    matrix = rig.device.randn(SIZE, SIZE)
    graphs = {
        "mixed": rig.device.capture(lambda: negate(torch.mm(matrix, matrix), NEGATIONS)),
        "plain": rig.device.capture(lambda: negate(matrix, NEGATIONS)),
    }
    for replay in graphs.values():
        replay()  # The first replay also uploads the graph.

    with rig.recorder.record(acc_events=True) as trace:
        for name, replay in graphs.items():
            for _ in range(REPLAYS):
                with record_function(name):
                    replay()

    # A library may add kernels of any class to a product, so only the plain graph's count is known.
    for name, kernels in [
        ("mixed", "class=gemm"),
        ("mixed", f"class=elementwise count>={NEGATIONS}"),
        ("plain", f"count={NEGATIONS}"),
    ]:
        trace.expect(
            f"annotation name={name} count={REPLAYS} each graph-launch count=1 "
            f"each kernel {kernels} dur>0 flow=yes"
        )
