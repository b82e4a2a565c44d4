"""Products and convolutions are credited with the floating-point operations that they take."""

import torch

from tracevet.worker.errors import ProfilerError
from tracevet.worker.recorder import blame_profiler
from tracevet.worker.scenario import Rig, scenario

# A multiplication and an addition for each term of each element of the result.
FLOPS = {
    "aten::mm": 2 * 5 * (3 * 7),
    "aten::bmm": 2 * 5 * (2 * 3 * 7),
    "aten::conv2d": 2 * (3 * 3 * 3) * (2 * 4 * 6 * 6),
}


@scenario(time_limit=300)  # A library may compile or tune its convolution first.
def run(rig: Rig) -> None:
    randn = rig.device.randn
    matrices = randn(3, 5), randn(5, 7)
    batches = randn(2, 3, 5), randn(2, 5, 7)
    images, filters = randn(2, 3, 8, 8), randn(4, 3, 3, 3)

    def compute() -> None:
        torch.mm(*matrices)
        torch.bmm(*batches)
        torch.conv2d(images, filters)

    compute()
    with rig.recorder.session(with_flops=True) as profiler:
        compute()

    trace = rig.recorder.export(profiler)
    with blame_profiler("key_averages()"):
        credited = {row.key: row.flops for row in profiler.key_averages()}
    for name, flops in FLOPS.items():
        trace.expect(f"op name={name} count=1")
        if credited.get(name) != flops:  # A trace does not hold them.
            raise ProfilerError(f"{name} is credited with {credited.get(name)} FLOPs, not {flops}")
