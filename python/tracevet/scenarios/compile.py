"""A function compiled by Inductor is traced as a compiled region, with its work under it."""

import torch

from tracevet.scenarios._inductor import compile_with_inductor
from tracevet.scenarios._products import warmed_up_matrix
from tracevet.worker.scenario import Rig, scenario

CALLS = 4


def product_and_fused_tail(matrix: torch.Tensor) -> torch.Tensor:
    return torch.mm(matrix, matrix).sin().relu()


@scenario(time_limit=600)
def run(rig: Rig) -> None:
    compiled = compile_with_inductor(rig, product_and_fused_tail)
    matrix = warmed_up_matrix(rig.device)
    compiled(matrix)

    with rig.recorder.record() as trace:
        for _ in range(CALLS):
            compiled(matrix)

    regions = f"op name='Torch-Compiled Region*' count={CALLS}"
    # Inductor leaves the product to the library, and fuses the rest into one kernel of its own.
    trace.expect(f"{regions} each op name=aten::mm count=1")
    trace.expect("op name=aten::sin count=0")
    trace.expect_on_device(f"{regions} each kernel class=gemm dur>0 flow=yes")
    if rig.device.backend.compiler == "triton":
        trace.expect(f"{regions} each kernel name=triton_* count=1 dur>0 flow=yes")
