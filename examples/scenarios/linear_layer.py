"""Each call of a linear layer is one product, and on a device has a GEMM kernel."""

# tracevet run linear-layer --scenarios examples/scenarios

import torch
from torch.profiler import record_function

from tracevet.worker.scenario import Rig, scenario

CALLS = 5


@scenario()
def run(rig: Rig) -> None:
    batch, weight = rig.device.randn(64, 256), rig.device.randn(128, 256)
    torch.nn.functional.linear(batch, weight)  # The first call may load or tune a kernel.

    with rig.recorder.record(record_shapes=True) as trace:
        for _ in range(CALLS):
            with record_function("layer"):
                torch.nn.functional.linear(batch, weight)

    layers = f"annotation name=layer count={CALLS}"
    trace.expect(f"{layers} each op name=aten::mm arg.'Input Dims'=[[64,256],[256,128]] count=1")
    trace.expect_on_device(f"{layers} each kernel class=gemm dur>0 flow=yes")
