"""Operators carry the sizes, strides, types and scalars of their inputs."""

import torch

from tracevet.worker.scenario import Rig, scenario


@scenario()
def run(rig: Rig) -> None:
    left, right = rig.device.randn(3, 5), rig.device.randn(7, 5).t()
    halves = rig.device.randn(2, 4, dtype=torch.float16)

    with rig.recorder.record(record_shapes=True) as trace:
        torch.mm(left, right)
        torch.add(halves, halves, alpha=3)

    trace.expect(
        "op name=aten::mm count=1 arg.'Input Dims'=[[3,5],[5,7]] "
        "arg.'Input Strides'=[[5,1],[1,5]] arg.'Input type'='[\"float\",\"float\"]'"
    )
    trace.expect(
        "op name=aten::add count=1 arg.'Input Dims'=[[2,4],[2,4],[]] "
        "arg.'Input type'='[*Half*Half*Scalar*]' arg.'Concrete Inputs'='[\"\",\"\",\"3\"]'"
    )
